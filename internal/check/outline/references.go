package outline

// references returns the files under references/ by their paths, given the lines of the section [Reference].
// SKILL.md links to each.
func (e *Evidence) references(lines []Line) map[string]string {
	text := "# Tools\n\n"
	for _, line := range lines {
		text += line.Item()
	}
	return map[string]string{"references/tools.md": text}
}

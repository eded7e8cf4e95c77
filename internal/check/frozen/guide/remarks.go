package guide

import "strings"

// remarks returns what surprised the teachers of work that passed, once each. Nothing has checked that it is true.
func (s *server) remarks() (lines []string) {
	seen := map[string]bool{}
	for _, session := range s.sessions {
		if !session.sound || session.kind == challenged || session.remark == "" {
			continue
		}
		remark := session.quoteProse(session.remark, 300)
		if key := strings.ToLower(remark); !seen[key] {
			seen[key] = true
			if session.main != nil {
				lines = append(lines, "- On "+code(session.main.tool.name)+`: "`+remark+"\"\n")
			} else {
				lines = append(lines, `- "`+remark+"\"\n")
			}
		}
	}
	return lines
}

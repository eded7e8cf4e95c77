package school

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/internal/view/render"
)

// MaxMemory is the most characters of memory that a lead is given.
const MaxMemory = 10_000

const maxLessons = 30

// An archive is what one run learned.
type archive struct {
	SchoolRef string    `yaml:"school_ref"`
	Invariant string    `yaml:"invariant_id"`
	Time      time.Time `yaml:"time"`
	Lessons   []string  `yaml:"lessons"`
}

// Consolidate archives the lessons of one run's rows. It leaves alone a file of them that the user has edited.
func (s School) Consolidate(run string) error {
	rows, err := s.rowsMentioning(run)
	rows = slices.DeleteFunc(rows, func(row Row) bool { return row.Run != run || row.Void })
	if err != nil || len(rows) == 0 {
		return err
	}
	path := filepath.Join(s.Dir, lessonsDir, run[strings.LastIndex(run, ":")+1:]+".yaml")
	if old, err := os.ReadFile(path); err == nil && !isUnedited(old, rows) {
		return nil
	}
	text, err := lessonsOf(rows)
	if err != nil {
		return err
	}
	return put(path, text)
}

// tally is a run's last lesson.
const tally = "%d of %d attempts met their conditions."

// isUnedited reports whether a file is what an earlier start of the run made of its first rows.
func isUnedited(text []byte, rows []Row) bool {
	var a archive
	var covered, attempts int
	if yaml.Unmarshal(text, &a) != nil || len(a.Lessons) == 0 {
		return false
	}
	_, err := fmt.Sscanf(a.Lessons[len(a.Lessons)-1], tally, &covered, &attempts)
	if err != nil || attempts < 1 || attempts > len(rows) {
		return false
	}
	written, err := lessonsOf(rows[:attempts])
	return err == nil && slices.Equal(written, text)
}

func lessonsOf(rows []Row) ([]byte, error) {
	last, covered := rows[len(rows)-1], 0
	a := archive{SchoolRef: last.SchoolRef, Invariant: last.Invariant, Time: last.Time}
	learn := func(lesson string) {
		if lesson = redact.Text(lesson); len(a.Lessons) < maxLessons && !slices.Contains(a.Lessons, lesson) {
			a.Lessons = append(a.Lessons, lesson)
		}
	}
	for _, row := range rows {
		if row.Passed {
			covered++
		} else {
			learn(row.outcome())
		}
		for _, failure := range row.ToolErrors {
			learn(failure)
		}
		if row.Review != nil && !row.OwnData {
			for _, finding := range row.Review.Findings {
				learn("A reviewer found: " + finding.Summary)
			}
		}
	}
	a.Lessons = append(a.Lessons, fmt.Sprintf(tally, covered, len(rows)))
	return yaml.Marshal(a)
}

// outcome says whether the row's cell was met. It gives no reason, since that would describe a gate to the lead.
func (row Row) outcome() string {
	if row.Passed {
		return "Met: " + render.CellLabel(row.Cell)
	}
	return "Not met: " + render.CellLabel(row.Cell)
}

// Lessons returns what earlier runs learned about a charter's invariant, newest first.
// A file that cannot be read is passed over with a warning.
func (s School) Lessons(c *charter.Charter, warn func(string)) (lessons []string) {
	entries, _ := os.ReadDir(filepath.Join(s.Dir, lessonsDir)) // a new school has none
	var archives []archive
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".yaml" {
			continue
		}
		var a archive
		path := filepath.Join(s.Dir, lessonsDir, entry.Name())
		text, err := os.ReadFile(path)
		if err == nil {
			err = yaml.Unmarshal(text, &a)
		}
		if err != nil {
			warn(fmt.Sprintf("%s is left out of the lead's memory: %v", path, err))
		} else if a.SchoolRef == c.SchoolRef && a.Invariant == c.InvariantRef.InvariantID {
			archives = append(archives, a)
		}
	}
	slices.SortStableFunc(archives, func(a, b archive) int { return b.Time.Compare(a.Time) })
	seen := map[string]bool{}
	for _, a := range archives {
		for _, lesson := range a.Lessons {
			if !seen[lesson] {
				lessons, seen[lesson] = append(lessons, lesson), true
			}
		}
	}
	return lessons
}

// Memory joins the user's notes, recent attempts and archived lessons. What does not fit is cut from the end.
func Memory(c *charter.Charter, notes []string, attempts []Row, lessons []string) string {
	if c.HasScenarios() { // errors and reviews of an earlier attempt could give a solution away
		attempts, lessons = nil, nil
	}
	var recent []string
	for _, row := range attempts {
		recent = append(recent, strings.Join(append([]string{row.outcome()}, row.ToolErrors...), "; "))
	}
	var memory strings.Builder
	for _, layer := range []struct {
		heading string
		lines   []string
	}{{"The user's notes", notes}, {"Recent attempts", recent}, {"Lessons from earlier runs", lessons}} {
		if len(layer.lines) > 0 {
			fmt.Fprintf(&memory, "%s:\n%s\n\n", layer.heading, strings.Join(layer.lines, "\n"))
		}
	}
	// Cutting comes last, since half a secret would no longer be recognised.
	return fmt.Sprintf("%.*s", MaxMemory, strings.TrimSpace(redact.Text(withoutPredicates(c, memory.String()))))
}

// withoutPredicates replaces the charter's expressions and its scenarios' answers in text with "[withheld]".
// The lead must not see them, and the user's notes may quote the charter.
func withoutPredicates(c *charter.Charter, text string) string {
	const shortestTelling = 8
	var expressions []string
	for _, own := range c.Gates {
		expressions = append(expressions, own.Expr)
	}
	for _, rule := range c.Rules {
		expressions = append(expressions, rule.Each, rule.Require)
	}
	for _, dimension := range c.ManifestationSpace {
		expressions = append(expressions, dimension.Witness)
	}
	for _, s := range c.Scenarios {
		expressions = append(expressions, s.Answer)
		for _, check := range s.Checks {
			expressions = append(expressions, check.Expect)
		}
	}
	var lines []string
	for line := range strings.Lines(strings.Join(expressions, "\n")) {
		if line = strings.TrimSpace(line); len(line) >= shortestTelling {
			lines = append(lines, line)
		}
	}
	// Replace the longest lines first. Replacing a short line inside a longer one would leave the rest of it visible.
	slices.SortStableFunc(lines, func(a, b string) int { return len(b) - len(a) })
	for _, line := range lines {
		text = anySpelling(line).ReplaceAllLiteralString(text, "[withheld]")
	}
	return text
}

// anySpelling matches a line however YAML or JSON has folded, quoted or escaped it.
func anySpelling(line string) *regexp.Regexp {
	var pattern strings.Builder
	for _, r := range strings.Join(strings.Fields(line), " ") {
		switch plain := regexp.QuoteMeta(string(r)); {
		case r == ' ':
			pattern.WriteString(`(?:[\s\v\x{85}\pZ]|\\[nrt\s])+`)
		case r == '\'':
			pattern.WriteString(`(?:''?|\\u0027)`)
		case r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)):
			pattern.WriteString(plain)
		default:
			escape := ""
			for _, unit := range utf16.AppendRune(nil, r) {
				escape += fmt.Sprintf(`\\u%04x`, unit)
			}
			fmt.Fprintf(&pattern, `(?:\\?%s|(?i:%s))`, plain, escape)
		}
	}
	return regexp.MustCompile(pattern.String())
}

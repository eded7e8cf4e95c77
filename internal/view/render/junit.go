package render

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/supervisor/supervisor/internal/view/terminal"
	"github.com/supervisor/supervisor/verify"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`

	seen map[string]int
}

func (suite *junitSuite) add(c junitCase) {
	// CI systems merge cases of one name, and may keep only the one that passed.
	if suite.seen[c.Name]++; suite.seen[c.Name] > 1 {
		c.Name = fmt.Sprintf("%s #%d", c.Name, suite.seen[c.Name])
	}
	suite.Cases = append(suite.Cases, c)
	if suite.Tests++; c.Failure != nil {
		suite.Failures++
	} else if c.Error != nil {
		suite.Errors++
	}
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes a test case for each subject, scenario, rule and bug. A failed subject is a failure, and a worse one
// an error.
func JUnit(w io.Writer, report *verify.Report) error {
	suite := junitSuite{junitCounts: junitCounts{Name: "supervisor verify"}, seen: map[string]int{}}
	for _, s := range report.Subjects {
		c := junitCase{Name: terminal.Safe(title(s)), Class: "supervisor." + string(s.Kind)}
		switch s.Status {
		case verify.Verified:
			c.Output = subjectText(s)
		case verify.Failed:
			c.Failure = newJUnitProblem(s)
		default:
			c.Error = newJUnitProblem(s)
		}
		suite.add(c)
		suite.addScenarios(s)
		suite.addRules(s)
		suite.addBugs(s)
	}
	return suite.writeTo(w)
}

func (suite *junitSuite) writeTo(w io.Writer) error {
	out := bufio.NewWriter(w)
	_, _ = out.WriteString(xml.Header) // a failed write surfaces later
	encoder := xml.NewEncoder(out)
	encoder.Indent("", "  ")
	if err := encoder.Encode(junitSuites{junitCounts: suite.junitCounts, Suite: *suite}); err != nil {
		return err
	}
	_ = out.WriteByte('\n')
	return out.Flush()
}

func newJUnitProblem(s *verify.Subject) *junitProblem {
	problem := &junitProblem{Type: string(s.Status), Message: string(s.Status), Text: subjectText(s)}
	if len(s.Findings) > 0 {
		problem.Message = terminal.Safe(s.Findings[0].Message)
	}
	return problem
}

func subjectText(s *verify.Subject) string {
	var text strings.Builder
	p := newPage(&text, false)
	p.subject(s)
	_ = p.Flush()
	return text.String()
}

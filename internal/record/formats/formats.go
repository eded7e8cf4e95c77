// Package formats recognises other agents' traces by their content, and reads each into a [record.Conversation].
//
// A conversation in which the agent may have done more than can be read is an error, never a shorter conversation.
package formats

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/record"
)

const (
	messageLists = "OpenAI or Anthropic messages"
	atif         = "Harbor ATIF"
	inspect      = "Inspect"
	tauBench     = "tau-bench"
	tau2Bench    = "tau2-bench"
	sweAgent     = "SWE-agent"
	miniSWEAgent = "mini-swe-agent"
	codex        = "Codex"
	claudeCode   = "Claude Code"
	ownSkills    = "supervisor's skills"
)

var known = strings.Join([]string{
	messageLists, atif, inspect, tauBench, tau2Bench, sweAgent, miniSWEAgent, codex, claudeCode, ownSkills,
}, ", ")

// errStopped unwinds a reader whose conversations are no longer wanted.
var errStopped = errors.New("stopped")

// Options adjust [Conversations]. The zero value is ready to use.
type Options struct {
	// Skipped, if set, is told of each file in a directory that is no trace.
	Skipped func(file string)
}

// Conversations yields the conversations of files, directories and "-", one at a time.
// After an error, which names its file and place, it goes on with what can still be read.
func Conversations(arguments []string, options Options) iter.Seq2[*record.Conversation, error] {
	return func(yield func(*record.Conversation, error) bool) {
		for _, argument := range arguments {
			f := &file{name: input.Name(argument), yield: yield}
			src, err := os.Open(argument)
			if err == nil {
				err = f.readJSON(&stream{name: f.name, line: 1, src: bufio.NewReaderSize(transform.NewReader(src, unicode.BOMOverride(transform.Nop)), 64<<10)})
				src.Close()
			}
			if err == errStopped || err != nil && err != io.EOF && !yield(nil, err) {
				return
			}
		}
	}
}

// A file is one that is being read.
type file struct {
	name string
	// count is the number of conversations so far.
	count int
	yield func(*record.Conversation, error) bool
}

// emit hands over a conversation that starts on a line, or its fault.
func (f *file) emit(t *talk, line int) error {
	f.count++
	c := &t.Conversation
	c.File, c.Line, c.Number, c.Model = f.name, line, f.count, cmp.Or(c.Model, t.log.Models())
	if c.Format == sweAgent || c.Format == miniSWEAgent {
		name, _, _ := strings.Cut(filepath.Base(f.name), ".traj")
		c.Task = cmp.Or(c.Task, name)
	}
	var err error
	if t.err != nil {
		c, err = nil, fmt.Errorf("%s: %w", c.Place(), t.err)
	} else if c.Edges == nil {
		c.Edges = t.log.Edges()
	}
	if !f.yield(c, err) {
		return errStopped
	}
	return nil
}

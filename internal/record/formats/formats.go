// Package formats recognises other agents' traces by their content, and reads each into a [record.Conversation].
//
// A conversation in which the agent may have done more than can be read is an error, never a shorter conversation.
package formats

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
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

var (
	// errStopped unwinds a reader whose conversations are no longer wanted.
	errStopped = errors.New("stopped")
	errUnknown = errors.New("it is in no known format")
)

// Options adjust [Conversations]. The zero value is ready to use.
type Options struct {
	// Skipped, if set, is told of each file in a directory that is in no known format.
	Skipped func(file string)
	// Transcript, if set, is given each Claude Code transcript, which then yields no conversation.
	Transcript func(file string, content io.Reader) error
}

// Conversations yields the conversations of files, directories and "-", one at a time.
// After an error, which names its file and place, it goes on with what can still be read.
func Conversations(arguments []string, options Options) iter.Seq2[*record.Conversation, error] {
	return func(yield func(*record.Conversation, error) bool) {
		r := &reading{Options: options, yield: yield, followed: map[string]bool{}, skills: map[jsondoc.Digest]bool{}}
		listed := make([][]input.File, len(arguments))
		for n, argument := range arguments {
			listed[n] = list(argument)
		}
		r.findParts(slices.Concat(listed...))
		for n, files := range listed {
			before := r.results
			for _, f := range files {
				if !r.followed[identity(f.Name)] && r.report(r.read(f)) == errStopped {
					return
				}
			}
			isPart := slices.ContainsFunc(files, func(f input.File) bool { return r.followed[identity(f.Name)] })
			if r.results > before || isPart {
				continue
			}
			if r.report(refusal(input.Name(arguments[n]), "it holds no conversation")) == errStopped {
				return
			}
		}
	}
}

func refusal(name, cause string) error {
	return &docfile.Error{File: name, Fault: jsondoc.NoDocument, Cause: cause + "; record reads " + known +
		`. A conversation of messages looks like {"messages": [{"role": "user", "content": "Hi"}]}`}
}

// list returns the files of an argument that may be traces.
func list(argument string) []input.File {
	if argument == "-" {
		return []input.File{{Name: input.Name(argument), Open: func() (io.ReadCloser, error) { return os.Stdin, nil }}}
	}
	named := input.File{Name: argument, Open: func() (io.ReadCloser, error) { return os.Open(argument) }}
	if info, err := os.Stat(argument); err != nil || !info.IsDir() && !named.IsArchive() {
		return []input.File{named}
	}
	files, err := new(input.Lister).List(argument)
	if err != nil {
		return []input.File{{Name: argument, Err: err}}
	}
	return slices.DeleteFunc(files, func(f input.File) bool {
		extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(f.Name), ".gz"))
		isTrace := slices.Contains([]string{".json", ".jsonl", ".ndjson", ".traj", ".eval"}, extension)
		return !isTrace && (f.Err == nil || f.IsIrregular()) || f.IsFindersOwn()
	})
}

// A reading is one pass over the arguments.
type reading struct {
	Options
	yield func(*record.Conversation, error) bool
	// results counts the conversations, transcripts and errors so far.
	results int
	// followed holds the files that are parts of another's conversation, and skills those that were read already.
	followed map[string]bool
	skills   map[jsondoc.Digest]bool
	// partsOnly is set while findParts looks for those files.
	partsOnly bool
}

func identity(path string) string {
	absolute, _ := filepath.Abs(path)
	return cmp.Or(absolute, path)
}

// findParts reads ahead the files that can refer to others, so that a continuation or a subagent's file is not also
// taken for a conversation of its own.
func (r *reading) findParts(files []input.File) {
	if len(files) < 2 {
		return
	}
	ahead := reading{Options: r.Options, followed: r.followed, skills: map[jsondoc.Digest]bool{}, partsOnly: true}
	ahead.yield = func(*record.Conversation, error) bool { return true }
	for _, f := range files {
		if info, err := os.Stat(f.Name); err == nil && info.Mode().IsRegular() && !r.followed[identity(f.Name)] {
			_ = ahead.read(f) // the reading proper reports it
		}
	}
}

// report hands over an error, if there is one, and returns errStopped if nothing more is wanted.
func (r *reading) report(err error) error {
	if err == nil || err == errStopped {
		return err
	}
	if r.results++; !r.yield(nil, err) {
		return errStopped
	}
	return nil
}

func (r *reading) read(listed input.File) error {
	if listed.Err != nil {
		return fmt.Errorf("%s: %w", listed.Name, listed.Err)
	}
	src, err := listed.Open()
	if err != nil {
		return err
	}
	defer src.Close()
	f := &file{reading: r, name: listed.Name}
	switch err = f.readContent(src); {
	case err != errUnknown:
		return err
	case listed.Path == "":
		return refusal(f.name, err.Error())
	case r.Skipped != nil && !r.partsOnly:
		r.Skipped(f.name)
	}
	return nil
}

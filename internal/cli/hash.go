package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/view/render"
	"github.com/supervisor/supervisor/internal/view/terminal"
	"github.com/supervisor/supervisor/verify"
)

func hashCommand() *cli.Command {
	return &cli.Command{
		Name: "hash", Category: "Check", ArgsUsage: inputsUsage,
		Usage: "print the content hash of each JSON document",
		Description: "The hash leaves out a top-level content_hash and signature.\n\n" +
			examples("supervisor hash examples/replay.charter.json", "supervisor hash --canonical skill.json | sha256sum"),
		Flags: []cli.Flag{
			&cli.BoolFlag{
				Name:  "canonical",
				Usage: "print the hashed bytes; a line break goes between documents, and none after the last",
			},
			formatFlag("json"),
		},
		Action: runHash,
	}
}

func runHash(_ context.Context, c *cli.Command) error {
	arguments, err := paths(c)
	if err != nil {
		return err
	}
	h := &hasher{
		canonical: c.Bool("canonical"), asJSON: c.String("format") == "json", lister: input.Lister{Stdin: os.Stdin},
	}
	for _, argument := range arguments {
		for _, file := range h.search(argument) {
			if err := h.hashFile(file); err != nil {
				return err
			}
		}
	}
	return exitFor(verify.StatusOf(h.problems))
}

// A hasher prints the hashes of documents. It reports input that it cannot read and goes on, so its methods
// return an error only when stdout cannot be written.
type hasher struct {
	canonical, asJSON bool
	lister            input.Lister
	parser            jsondoc.Parser
	separator         string
	problems          []verify.Finding
}

func (h *hasher) complain(name string, err error) {
	f := input.Finding(name, err)
	warnf("%s", f)
	h.problems = append(h.problems, f)
}

func (h *hasher) search(argument string) []input.File {
	name := input.Name(argument)
	files, err := h.lister.List(argument)
	files = slices.DeleteFunc(files, func(f input.File) bool {
		return !f.HoldsDocuments() && (f.Err == nil || f.IsIrregular())
	})
	if err == nil && len(files) == 0 {
		err = &docfile.Error{File: name, Fault: jsondoc.NoDocument, Cause: "it holds no *.json or *.jsonl file"}
	}
	if err != nil {
		h.complain(name, err)
	}
	return files
}

func (h *hasher) hashFile(file input.File) error {
	var content io.ReadCloser
	if file.Err == nil {
		content, file.Err = file.Open()
	}
	if file.Err != nil {
		h.complain(file.Name, file.Err)
		return nil
	}
	defer content.Close()
	docs := docfile.NewReader(file.Name, content, file.Size)
	for n := 0; ; n++ {
		doc, readErr := docs.Next(&h.parser)
		switch {
		case readErr == nil:
			if err := h.print(file.Name, doc); err != nil {
				return err
			}
			continue
		case readErr != io.EOF:
			h.complain(file.Name, readErr)
		case n == 0:
			h.complain(file.Name, &docfile.Error{File: file.Name, Fault: jsondoc.NoDocument, Cause: "it holds no document"})
		}
		return nil
	}
}

func (h *hasher) print(name string, doc docfile.Document) (err error) {
	switch {
	case h.canonical:
		_, err = fmt.Printf("%s%s", h.separator, doc.Content())
		h.separator = "\n"
	case h.asJSON:
		err = render.JSON(os.Stdout, struct {
			File        string `json:"file"`
			Line        int    `json:"line"`
			ContentHash string `json:"content_hash"`
		}{name, doc.Line, doc.ContentHash().String()})
	default:
		_, err = fmt.Printf("%s  %s\n", doc.ContentHash(), terminal.Safe(name))
	}
	return err
}

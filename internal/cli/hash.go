package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/docfile"
	"github.com/supervisor/supervisor/internal/finding"
	"github.com/supervisor/supervisor/internal/jsondoc"
	"github.com/supervisor/supervisor/internal/render"
	"github.com/supervisor/supervisor/internal/terminal"
	"github.com/supervisor/supervisor/verify"
)

func hashCommand() *cli.Command {
	return &cli.Command{
		Name: "hash", Category: "Check", ArgsUsage: inputsUsage,
		Usage: "print the content hash of each JSON document",
		Description: "The hash leaves out a top-level content_hash and signature.\n\n" +
			examples("supervisor hash examples/replay.charter.json", "supervisor hash --canonical skill.json | sha256sum"),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "canonical", Usage: "print the hashed bytes; a line break goes between documents, and none after the last"},
			formatFlag("json"),
		},
		Action: runHash,
	}
}

func runHash(_ context.Context, c *cli.Command) error {
	inputs, err := paths(c)
	if err != nil {
		return err
	}
	problems, separator := &verify.Subject{}, ""
	problems.AddFindings()
	print := func(name string, doc docfile.Document) (err error) {
		switch {
		case c.Bool("canonical"):
			_, err = fmt.Printf("%s%s", separator, doc.Content())
			separator = "\n"
		case c.String("format") == "json":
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
	for _, path := range inputs {
		name, content, err := open(path)
		if err == nil {
			docs := docfile.NewReader(name, content, 0)
			var parser jsondoc.Parser
			for n := 0; err == nil; n++ {
				var doc docfile.Document
				if doc, err = docs.Next(&parser); err == nil {
					if err := print(name, doc); err != nil {
						return err
					}
				} else if err == io.EOF && n == 0 {
					err = &docfile.Error{File: name, Cause: "it holds no document"}
				}
			}
			content.Close()
		}
		if !errors.Is(err, io.EOF) {
			f := finding.FromError(name, err)
			warnf("%s", f)
			problems.AddFindings(verify.Finding(f))
		}
	}
	return exitFor(problems.Status)
}

package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/view/render"
	"github.com/supervisor/supervisor/internal/view/terminal"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// inputsUsage is the ArgsUsage of a command that reads artifacts.
const inputsUsage = "[FILE|DIR|PACK|-]..."

// paths returns the arguments, or "-" if there are none and stdin is not a terminal.
func paths(c *cli.Command) ([]string, error) {
	if c.Args().Present() {
		return c.Args().Slice(), nil
	}
	if terminal.Is(os.Stdin) {
		return nil, showUsage(c)
	}
	return []string{"-"}, nil
}

// guarded puts all of a command that goes on from verifying under one backstop. The command must ask [limits.Err]
// before it writes what it has made.
func guarded(action cli.ActionFunc) cli.ActionFunc {
	return func(ctx context.Context, c *cli.Command) (err error) {
		if stop := limits.Guard(func() { err = action(ctx, c) }); stop != nil {
			return finding.Refusef(finding.Limit, input.Name(cmp.Or(c.Args().First(), "-")), "%v", stop)
		}
		return err
	}
}

// verifyArguments verifies whatever the arguments name.
func verifyArguments(c *cli.Command) (*verify.Report, error) {
	inputs, err := paths(c)
	if err != nil {
		return nil, err
	}
	return verify.Paths(os.Stdin, inputs...), nil
}

// evidenceArguments is [verifyArguments] for a command that works on a run. A YAML charter that was found beside the
// evidence, sound or not, is no part of it.
func evidenceArguments(c *cli.Command) (*verify.Report, error) {
	all, err := verifyArguments(c)
	if err != nil {
		return nil, err
	}
	evidence := &verify.Report{Skipped: all.Skipped}
	for _, s := range all.Subjects {
		wasFound := docfile.HasYAMLName(s.File) && !slices.Contains(c.Args().Slice(), s.File)
		isSource := s.Kind == schemas.KindCharter || s.Kind == verify.KindInput
		if !wasFound || !isSource {
			evidence.Add(s)
		}
	}
	if len(evidence.Subjects) == 0 {
		return all, nil
	}
	return evidence, nil
}

// honestArguments verifies the arguments for a command that builds on them, and prints any problems on stderr.
// It accepts input that is verified or honestly failed, and refuses the rest.
func honestArguments(c *cli.Command) (*verify.Report, error) {
	report, err := evidenceArguments(c)
	if err != nil {
		return nil, err
	}
	render.Problems(os.Stderr, report)
	if !report.Status.IsHonest() {
		return nil, exitFor(report.Status)
	}
	return report, nil
}

// readText reads a small file that a flag names.
func readText(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	return text, err
}

// formatFlag offers text, which is the default, and the given formats.
func formatFlag(others ...string) cli.Flag {
	return choiceFlag("format", "write the result in `FORMAT`", append([]string{"text"}, others...)...)
}

// choiceFlag takes one of a few words. The first is the default.
func choiceFlag(name, usage string, choices ...string) *cli.StringFlag {
	list := strings.Join(choices, ", ")
	return &cli.StringFlag{Name: name, Value: choices[0], Usage: usage + ": " + list, Validator: func(value string) error {
		if !slices.Contains(choices, value) {
			return fmt.Errorf("it must be one of %s", list)
		}
		return nil
	}}
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/view/render"
	"github.com/supervisor/supervisor/internal/view/report"
	"github.com/supervisor/supervisor/internal/view/terminal"
	"github.com/supervisor/supervisor/verify"
)

func reportCommand() *cli.Command {
	output := &cli.StringFlag{
		Name: "output", Aliases: []string{"o"}, Usage: "write the report to `FILE`", TakesFile: true, Validator: namesFile,
	}
	return &cli.Command{
		Name: "report", ArgsUsage: inputsUsage,
		Usage: "verify, and write the outcome as one self-contained HTML page",
		Description: "The page is written whatever the status, and the exit code is that of verify.\n\n" +
			examples("supervisor report -o report.html run.jsonl", "supervisor report curriculum.json skills/ > report.html"),
		Flags:  append([]cli.Flag{output}, policyFlags()...),
		Action: runReport,
	}
}

func namesFile(file string) error {
	if file == "" || file == "-" {
		return errors.New("it must name a file; leave the flag out to write to stdout")
	}
	return nil
}

func runReport(_ context.Context, c *cli.Command) error {
	if !c.IsSet("output") && terminal.Is(os.Stdout) {
		return usageError(c, "will not write HTML to a terminal; pass -o FILE, or redirect stdout")
	}
	output := c.String("output")
	if output != "" {
		if err := report.Discard(output); err != nil {
			return err
		}
	}
	policy, err := readPolicy(c)
	if err != nil {
		return err
	}
	inputs, err := paths(c)
	if err != nil {
		return err
	}
	verified, page, err := makePage(report.Invocation{Policy: policy, PolicyFlags: policyArguments(c), Inputs: inputs})
	if err != nil {
		return err
	}
	render.Problems(os.Stderr, verified)
	if output != "" {
		err = report.Save(output, page)
	} else {
		_, err = os.Stdout.Write(page)
	}
	if err != nil {
		return err
	}
	return exitFor(verified.Status)
}

// makePage verifies the inputs and draws their page. If that is cut short, the page is a refusal that says why.
func makePage(asked report.Invocation) (verified *verify.Report, page []byte, err error) {
	stop := limits.Guard(func() {
		verified = verify.Paths(os.Stdin, asked.Inputs...)
		if err = asked.Policy.Apply(verified); err == nil {
			page, err = report.HTML(verified, asked)
		}
	})
	if stop == nil && err == nil {
		return verified, page, nil
	}
	name := input.Name(asked.Inputs[0])
	why := []verify.Finding{finding.FromError(name, cmp.Or(stop, err))}
	if stop != nil {
		why[0].Code, why[0].Message = finding.Limit, stop.Error()
	}
	verified = &verify.Report{}
	verified.Add(&verify.Subject{Kind: verify.KindInput, File: name, Status: verify.StatusOf(why), Findings: why})
	page, err = report.HTML(verified, asked)
	return verified, page, err
}

// policyArguments spells the policy flags that were given, as arguments for verify.
func policyArguments(c *cli.Command) (arguments []string) {
	for _, flag := range policyFlags() {
		name := flag.Names()[0]
		if !c.IsSet(name) {
			continue
		}
		switch value := c.Value(name).(type) {
		case bool:
			if value {
				arguments = append(arguments, "--"+name)
			}
		case []string:
			for _, item := range value {
				arguments = append(arguments, "--"+name, item)
			}
		default:
			arguments = append(arguments, "--"+name, fmt.Sprint(value))
		}
	}
	return arguments
}

package cli

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/signature"
	"github.com/supervisor/supervisor/verify"
)

func policyFlags() []cli.Flag {
	const category = "Policy (unmet policy exits 3)"
	return []cli.Flag{
		&cli.StringFlag{
			Name: "charter", Category: category, TakesFile: true, OnlyOnce: true,
			Usage: "accept only runs of the charter in `FILE`, whatever their models and seed",
		},
		&cli.FloatFlag{
			Name: "min-coverage", Category: category, HideDefault: true, OnlyOnce: true,
			Usage: "require the lower bound on coverage (with trials, on the pass rate) to reach `X`, from 0 to 1",
		},
		&cli.BoolFlag{
			Name: "require-all-pass", Category: category,
			Usage: "require every skill to pass every gate, no rule to be broken or undecided, and some rule to apply",
		},
		&cli.BoolFlag{
			Name: "require-witnessed", Category: category,
			Usage: "require that each skill's own evidence shows which cell it covers",
		},
		&cli.BoolFlag{
			Name: "require-supported", Category: category,
			Usage: "require that every cell was challenged, and no counterexample found",
		},
		&cli.StringSliceFlag{
			Name: "key", Category: category, TakesFile: true,
			Usage: "require a signature by one of the public keys in this PEM `FILE`",
		},
	}
}

// readPolicy builds the policy from the flags, and checks it. An error means wrong usage, not a verdict on the input.
func readPolicy(c *cli.Command) (policy verify.Policy, err error) {
	policy = verify.Policy{
		RequireAllPass: c.Bool("require-all-pass"), RequireWitnessed: c.Bool("require-witnessed"),
		RequireSupported: c.Bool("require-supported"),
	}
	if c.IsSet("min-coverage") {
		policy.MinCoverage = new(c.Float("min-coverage"))
		if err := policy.Apply(&verify.Report{}); err != nil {
			return policy, usageError(c, "--min-coverage: %v", err)
		}
	}
	if c.IsSet("charter") {
		policy.Charter, err = readFlagFile("charter", c.String("charter"), func(text []byte) ([]byte, error) {
			return pinnedCharter(c.String("charter"), text)
		})
		if err != nil {
			return policy, err
		}
	}
	for _, path := range c.StringSlice("key") {
		keys, err := readFlagFile("key", path, signature.ParsePublicKeys)
		if err != nil {
			return policy, err
		}
		policy.Keys = append(policy.Keys, keys...)
	}
	if c.IsSet("key") && len(policy.Keys) == 0 {
		return policy, usageError(c, "--key must name a file")
	}
	return policy, nil
}

// pinnedCharter converts the --charter file to JSON and checks it. A policy takes only bytes, and it is the file's
// name that says whether it is YAML. Each document stays on its line, so that errors name the right one.
func pinnedCharter(path string, text []byte) ([]byte, error) {
	documents, err := docfile.All(path, bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	converted := []byte{}
	for _, d := range documents {
		breaks := max(0, d.Line-1-bytes.Count(converted, []byte("\n")))
		converted = append(append(converted, strings.Repeat("\n", breaks)...), d.Raw()...)
	}
	return converted, verify.Policy{Charter: converted}.Apply(&verify.Report{})
}

// readFlagFile reads and parses the file that a flag names. It keeps only the text of an error, since a wrapped
// one would be reported as a finding about the input and not as wrong usage.
func readFlagFile[T any](flag, path string, parse func([]byte) (T, error)) (parsed T, err error) {
	text, err := readText(path)
	if err == nil {
		parsed, err = parse(text)
	}
	if err != nil {
		err = fmt.Errorf("--%s %q: %s", flag, path, err.Error())
	}
	return parsed, err
}

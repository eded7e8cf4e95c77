package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/seal/repair"
	"github.com/supervisor/supervisor/internal/teach"
	"github.com/supervisor/supervisor/internal/view/render"
)

func repairCommand() *cli.Command {
	return &cli.Command{
		Name: "repair", Category: "Produce", ArgsUsage: inputsUsage,
		Usage: "write a successor charter that leaves out the counterexamples of a falsified curriculum",
		Description: examples("supervisor teach --challenge 6 examples/reads-first.charter.yaml > run.jsonl",
			`supervisor repair --rationale "Hasty writes skip the read." run.jsonl > successor.json`,
			"supervisor teach --challenge 3 successor.json run.jsonl > repaired.jsonl"),
		Flags: []cli.Flag{&cli.StringFlag{
			Name: "rationale", OnlyOnce: true,
			Usage: "say in `TEXT` why the narrower claim is the right one",
		}},
		Action: runRepair,
	}
}

func runRepair(_ context.Context, c *cli.Command) error {
	if strings.TrimSpace(c.String("rationale")) == "" {
		return usageError(c, "say why the claim is narrowed, with --rationale TEXT")
	}
	report, err := honestArguments(c)
	if err != nil {
		return err
	}
	successor, err := repair.New(report, c.String("rationale"))
	if refusal, refused := errors.AsType[*repair.Refusal](err); refused {
		warnf("%v", refusal)
		return exit(exitFailed)
	} else if err != nil {
		return err
	}
	if _, err := os.Stdout.Write(successor.Charter); err != nil {
		return err
	}
	warnf("the successor %s",
		render.GivenUp(successor.CellsGivenUp, successor.Parent.Coverage.CellsTotal, successor.Exclusions))
	warnf("edit it as you see fit, then teach it with its ancestors: " +
		"supervisor teach --challenge N SUCCESSOR ANCESTOR... | supervisor verify")
	return exitFor(report.Status)
}

// assignmentAndAncestors reads the arguments of teach. If the charter is a repair, they may include the curricula
// that it descends from, which are checked and returned as a stream.
func assignmentAndAncestors(c *cli.Command) (assignment, []byte, error) {
	name, docs, err := documents(c)
	if err != nil {
		return assignment{}, nil, err
	}
	ancestors, docs := teach.SplitAncestors(nil, docs)
	given, err := readAssignment(c, name, docs)
	switch {
	case err != nil || given.charter.Repair == nil:
	case len(ancestors) == 0:
		warnf("this charter is a repair, so verify will need its ancestors; " +
			"name their files after it to have them in the output")
	default:
		err = teach.CheckAncestors(name, given.charter, ancestors)
	}
	return given, ancestors, err
}

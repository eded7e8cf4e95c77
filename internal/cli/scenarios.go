package cli

import (
	"context"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/mcp/discover"
	"github.com/supervisor/supervisor/internal/teach/examiner"
	"github.com/supervisor/supervisor/schemas"
)

// scenarioCharter makes a charter of the scenarios that --scenarios names, and holds their calls to the body's
// tools. The body is nil if its tools are not known.
func scenarioCharter(c *cli.Command, starter schemas.Charter, d *body.Description) (*charter.Charter, error) {
	file, err := discover.ReadScenarios(c.String("scenarios"))
	if err != nil {
		return nil, err
	}
	made, err := file.Charter(starter)
	if err != nil || d == nil {
		return made, err
	}
	findings := made.Origin.Findings()
	for n := range made.Scenarios {
		examiner.Vet(made, n, d, true, findings)
	}
	return made, file.Locate(findings.Err())
}

// bodyCharter makes a charter of scenarios for the built-in body that --body names.
func bodyCharter(ctx context.Context, c *cli.Command) (*charter.Charter, error) {
	env, err := environment(c, nil)
	if err != nil {
		return nil, err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	kind := schemas.Body(c.String("body"))
	description, err := env.Bodies[kind].Describe(ctx)
	if err != nil {
		warnf("the scenarios' tools are not checked, because the body %s is unavailable: %v", kind, err)
	}
	return scenarioCharter(c, discover.BodyStarter(kind), description)
}

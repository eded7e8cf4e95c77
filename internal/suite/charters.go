package suite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/mcp/discover"
)

// The charters are what the live server and the user's files call for now.
type charters struct {
	Tools *charter.Charter
	// Scenarios is nil if the user has none. Their calls have not been held to the server's tools.
	Scenarios *charter.Charter
	Listing   *discover.Listing
}

// readCharters lists the server's tools, and reads the user's scenarios.
func (s *Suite) readCharters(ctx context.Context) (*charters, error) {
	listing, err := s.Server.List(ctx)
	if err != nil {
		return nil, err
	}
	made := &charters{Listing: listing}
	if err := s.addTools(ctx, made); err != nil {
		return nil, err
	}
	file, err := discover.ReadScenarios(filepath.Join(s.Dir, "scenarios.yaml"))
	if errors.Is(err, fs.ErrNotExist) {
		return made, nil
	} else if err != nil {
		return nil, err
	}
	starter := made.Tools.Charter
	starter.FixtureSeeds = nil // scenarios bring their own arguments
	if made.Scenarios, err = file.Charter(starter); err != nil {
		return nil, err
	}
	findings := made.Scenarios.Origin.Findings()
	for n, script := range made.Scenarios.Scripts {
		if !script.HasSolution {
			findings.Addf(finding.Scenario, fmt.Sprintf("/scenarios/%d", n),
				"the scenario %q has no steps, and only a model could find them; add the calls that solve it under steps",
				script.ID)
		}
	}
	return made, file.Locate(findings.Err())
}

func (s *Suite) addTools(ctx context.Context, made *charters) error {
	listing := made.Listing
	pack, err := discover.PinnedPack(listing, func() (*discover.Listing, error) { return s.Server.List(ctx) })
	if err != nil {
		return err
	}
	picked := slices.DeleteFunc(contract.Names(listing.Tools), func(name string) bool {
		tool := listing.Tools[name]
		return slices.Contains(s.Skip, name) || tool.ReachesOutside() && s.Server.Withholding(name, tool) != ""
	})
	if len(picked) == 0 {
		return errors.New("there is no tool to test, since each is skipped or hints that it reaches the outside world; " +
			"name those that may be called with --allow-tool")
	}
	starter, _, err := discover.Template{
		Pack: pack, InvariantID: pack.Invariants[0].InvariantID, Picked: picked, Listing: listing,
	}.Charter()
	if err != nil {
		return err
	}
	starter.FixtureSeeds = s.Examples
	if s.ErrorPattern != "" {
		starter.MCPTargets[0].ErrorPattern += "|" + s.ErrorPattern
	}
	source, err := jsondoc.From(starter.Charter)
	if err == nil {
		made.Tools, err = charter.Load(filepath.Join(s.Dir, "settings.yaml"), docfile.Document{Value: source})
	}
	return err
}

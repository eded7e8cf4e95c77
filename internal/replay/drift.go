package replay

import (
	"cmp"
	"context"
	"slices"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/mcp/discover"
)

// contractChanges compares a skill's contract with the server. Listed is its curriculum's tool_list, or nil.
func contractChanges(recorded jsondoc.Value, held, listed map[string]contract.Tool, live *discover.Listing) []Change {
	changes := []Change{}
	if version := recorded.Get("server_version").Text(); version != live.Version {
		changes = append(changes, Change{
			Kind: versionChanged, Impact: Compatible, Mismatch: quoted("/server_version", version, live.Version),
		})
	}
	fingerprint := recorded.Get("server_fingerprint").Text()
	switch {
	case !recorded.Get("excerpt_fingerprint").Exists():
		return append(append(changes, alterations(held, live)...), additions(held, live)...)
	case listed != nil && fingerprint == live.Fingerprint:
		return changes
	case listed != nil:
		return append(append(changes, alterations(listed, live)...), additions(listed, live)...)
	}
	// A skill without its curriculum holds only some of the tools. A change to the others shows only in the fingerprint.
	altered := alterations(held, live)
	for n := range altered {
		altered[n].onlyInOrder = false // forgiving it would hide such a change
	}
	if len(altered) == 0 && !live.HasFingerprint(fingerprint) {
		altered = []Change{{
			Kind: othersChanged, Impact: Compatible, Mismatch: quoted("/server_fingerprint", fingerprint, live.Fingerprint),
		}}
	}
	return append(changes, altered...)
}

// forgiveShuffles drops each change in the order of a list within a tool, if the server is seen to vary that itself.
func (o Options) forgiveShuffles(ctx context.Context, jobs []*job) error {
	isOpen := func(j *job) bool {
		return slices.ContainsFunc(j.ContractChanges, func(c Change) bool { return c.onlyInOrder })
	}
	var first *discover.Listing
	for runs := 0; runs <= runsForOrder && slices.ContainsFunc(jobs, isOpen); runs++ {
		listing, err := o.Server.List(ctx)
		if err != nil {
			return err
		}
		first = cmp.Or(first, listing)
		for _, j := range jobs {
			j.ContractChanges = slices.DeleteFunc(j.ContractChanges, func(c Change) bool {
				was, now := first.Tools[c.Tool], listing.Tools[c.Tool]
				return c.onlyInOrder && discover.SameButForOrder(was, now) && !was.InOrder().Equal(now.InOrder().Value)
			})
		}
	}
	return nil
}

func quoted(pointer, recorded, live string) *Mismatch {
	return &Mismatch{Pointer: pointer, Recorded: scrub.Messagef("%q", recorded), Live: scrub.Messagef("%q", live)}
}

func alterations(tools map[string]contract.Tool, live *discover.Listing) (changes []Change) {
	for _, name := range contract.Names(tools) {
		if now, listed := live.Tools[name]; !listed {
			changes = append(changes, Change{Kind: toolRemoved, Impact: Breaking, Tool: name})
		} else if m := mismatch(tools[name].InOrder().Value, now.InOrder().Value); m != nil {
			change := Change{Kind: toolChanged, Impact: Compatible, Tool: name, Mismatch: m}
			change.onlyInOrder = discover.SameButForOrder(tools[name], now)
			if fault := refusal(now, live); fault != nil && refusal(tools[name], live) == nil {
				fault.Recorded = "sound"
				change.Impact, change.Mismatch = Breaking, fault
			} else if broken := breakInTool(tools[name].InOrder().Value, now.InOrder().Value); broken != nil {
				change.Impact, change.Mismatch = Breaking, broken
			}
			changes = append(changes, change)
		}
	}
	return changes
}

func additions(tools map[string]contract.Tool, live *discover.Listing) (changes []Change) {
	for _, name := range contract.Names(live.Tools) {
		if !tools[name].Exists() {
			change := Change{Kind: toolAdded, Impact: Compatible, Tool: name}
			if change.Mismatch = unsoundSchema(live.Tools[name]); change.Mismatch != nil {
				change.Impact = Breaking
			}
			changes = append(changes, change)
		}
	}
	return changes
}

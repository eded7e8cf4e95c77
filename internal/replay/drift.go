package replay

import (
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/mcp/discover"
)

// contractChanges compares a skill's contract with the server. Listed is its curriculum's tool_list, or nil.
func contractChanges(recorded jsondoc.Value, held, listed map[string]contract.Tool, live *discover.Listing) []Change {
	changes := []Change{}
	if version := recorded.Get("server_version").Text(); version != live.Version {
		changes = append(changes, Change{versionChanged, Compatible, "", quoted("/server_version", version, live.Version)})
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
	if len(altered) == 0 && !live.HasFingerprint(fingerprint) {
		altered = []Change{{othersChanged, Compatible, "", quoted("/server_fingerprint", fingerprint, live.Fingerprint)}}
	}
	return append(changes, altered...)
}

func quoted(pointer, recorded, live string) *Mismatch {
	return &Mismatch{pointer, scrub.Messagef("%q", recorded), scrub.Messagef("%q", live)}
}

func alterations(tools map[string]contract.Tool, live *discover.Listing) (changes []Change) {
	for _, name := range contract.Names(tools) {
		if now, listed := live.Tools[name]; !listed {
			changes = append(changes, Change{Kind: toolRemoved, Impact: Breaking, Tool: name})
		} else if m := mismatch(tools[name].InOrder().Value, now.InOrder().Value); m != nil {
			change := Change{toolChanged, Compatible, name, m}
			if broken := breakInTool(tools[name].InOrder().Value, now.InOrder().Value); broken != nil {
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
			changes = append(changes, Change{Kind: toolAdded, Impact: Compatible, Tool: name})
		}
	}
	return changes
}

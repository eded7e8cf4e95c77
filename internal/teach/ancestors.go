package teach

import (
	"slices"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/shape"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/schemas"
)

// SplitAncestors takes a repair's ancestors and their skills out of the input, as a stream that is not yet verified.
// If the charter is nil, it is the first of the input, alone or in an attempt.
func SplitAncestors(c *charter.Charter, documents Documents) (ancestors []byte, rest Documents) {
	var (
		all     []input.Document
		failure error
		source  jsondoc.Value
	)
	if c != nil {
		source = c.Source
	}
	for doc, err := range documents {
		if failure = err; err != nil {
			break
		}
		if all = append(all, doc); source.Exists() {
			continue
		}
		if shape.Identify(doc.Value) == shape.Charter {
			source = doc.Value
		} else if !isArtifact(doc.Value) {
			source = doc.Get("charter")
		}
	}
	if wanted := ancestry(source, all); len(wanted) > 0 {
		written := gate.Set{}
		all = slices.DeleteFunc(all, func(doc input.Document) bool {
			hash := doc.ContentHash().String()
			if wanted[hash] && !written[hash] {
				ancestors, written[hash] = append(append(ancestors, doc.Compact()...), '\n'), true
			}
			return wanted[hash]
		})
	}
	return ancestors, func(yield func(input.Document, error) bool) {
		for _, doc := range all {
			if !yield(doc, nil) {
				return
			}
		}
		if failure != nil {
			yield(input.Document{}, failure)
		}
	}
}

// ancestry returns the hashes of a charter's ancestors and their skills, as far back as the documents go.
func ancestry(source jsondoc.Value, documents []input.Document) gate.Set {
	curricula, hashes := map[string]jsondoc.Value{}, gate.Set{}
	for _, doc := range documents {
		if shape.Identify(doc.Value) == shape.Curriculum {
			curricula[doc.ContentHash().String()] = doc.Value
		}
	}
	for {
		hash := source.Get("repair", "parent_curriculum").Text()
		parent, present := curricula[hash]
		if !present {
			return hashes
		}
		hashes[hash], source = true, parent.Get("charter")
		for _, skill := range skillsOf(parent) {
			hashes[skill] = true
		}
	}
}

// skillsOf returns the hashes of a curriculum's skills: those of its cells, and then those of its bugs.
func skillsOf(curriculum jsondoc.Value) (hashes []string) {
	for _, listing := range curriculum.Get("skill_bundles").Items() {
		hashes = append(hashes, listing.Get("content_hash").Text())
	}
	return append(hashes, curriculum.Get("bugs").Texts()...)
}

// CheckAncestors finds a broken lineage before anything is spent, by verifying a curriculum that has no skills yet.
func CheckAncestors(name string, c *charter.Charter, ancestors []byte) error {
	empty, err := seal.NewCurriculum(c).Seal(schemas.BudgetConsumed{}, "1970-01-01T00:00:00.000Z")
	if err != nil {
		return err
	}
	return checkStream(name, slices.Concat(ancestors, empty))
}

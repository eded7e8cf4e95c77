package school

import (
	"fmt"
	"iter"
	"slices"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/input"
)

// WithRef returns the rows whose charter has the given school_ref.
func WithRef(rows []Row, ref string) []Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row Row) bool { return row.SchoolRef != ref })
}

// Fingerprints reads invariant packs, and returns each server's fingerprint by its id, as [School.Alumni] takes them.
func Fingerprints(packs iter.Seq2[input.Document, error]) (map[string]string, error) {
	byServer := map[string]string{}
	for doc, err := range packs {
		if err != nil {
			return nil, err
		}
		findings := doc.Findings()
		pack := charter.CheckInvariantPack(doc.Value, findings)
		if pack == nil {
			return nil, findings.Err()
		}
		if pack.ServerFingerprint == "" {
			return nil, fmt.Errorf("%s has no server_fingerprint; `supervisor discover` writes a pack that does", doc.File)
		}
		byServer[pack.ServerID] = pack.ServerFingerprint
	}
	return byServer, nil
}

package school

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/check/shape"
)

// Fingerprints has the fingerprint of each of some servers, by its id.
type Fingerprints map[string]string

// ReadFingerprints returns the pins of invariant packs and of charters, which alone can name several servers.
func ReadFingerprints(documents iter.Seq2[input.Document, error]) (Fingerprints, error) {
	pinned := Fingerprints{}
	for doc, err := range documents {
		if err != nil {
			return nil, err
		}
		own, findings := Fingerprints{}, doc.Findings()
		if shape.Identify(doc.Value) != shape.Charter {
			if pack := charter.CheckInvariantPack(doc.Value, findings); pack != nil {
				own[pack.ServerID] = pack.ServerFingerprint
			}
		} else if c := charter.Check(doc.Value, findings); c != nil {
			for _, target := range c.MCPTargets {
				own[target.ServerID] = target.ServerFingerprint
			}
		}
		maps.DeleteFunc(own, func(_, fingerprint string) bool { return fingerprint == "" })
		if len(own) == 0 {
			return nil, cmp.Or(findings.Err(),
				fmt.Errorf("%s has no server_fingerprint; `supervisor discover` writes a pack that does", doc.File))
		}
		maps.Copy(pinned, own)
	}
	return pinned, nil
}

// UnknownTo lists the servers that none of the rows met.
func (f Fingerprints) UnknownTo(rows []Row) []string {
	met := Fingerprints{}.orLatest(rows)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(id string) bool { return met[id] != "" })
}

// orLatest adds every other server of the rows, as the latest of them met it.
func (f Fingerprints) orLatest(rows []Row) Fingerprints {
	all := Fingerprints{}
	for _, row := range rows {
		maps.Copy(all, row.servers())
	}
	maps.Copy(all, f)
	return all
}

// changedSince lists the servers that a row met with other tools.
func (f Fingerprints) changedSince(row Row) []string {
	met := row.servers()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(met)), func(id string) bool { return met[id] == f[id] })
}

func (row Row) servers() Fingerprints {
	if len(row.Members) > 0 || row.ServerID == "" {
		return row.Members
	}
	return Fingerprints{row.ServerID: row.ServerFingerprint}
}

package pack

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// guideEvidence returns the curricula and skills of a report, with what travels with them, as JSON lines in the
// order of their hashes. It also returns the subjects that are no part of a guide.
func guideEvidence(report *verify.Report) (lines []byte, leftOut []*verify.Subject, err error) {
	curricula, err := distinct(report, schemas.KindCurriculum)
	if err != nil {
		return nil, nil, err
	}
	var documents []document
	known := contracts{}
	for _, s := range curricula {
		c, err := readCurriculum(s, report, known)
		if err == nil {
			err = c.checkInvariants()
		}
		if err != nil {
			return nil, nil, err
		}
		documents = append(append(documents, c.evidence()...), c.document)
		for _, skill := range c.Skills {
			documents = append(documents, listedSkill(skill).document)
		}
		if c.invariants != nil {
			documents = append(documents, *c.invariants)
		}
	}
	for _, s := range report.Subjects {
		if s.Kind == schemas.KindSkill {
			documents = append(documents, loneSkill(s).document)
			for _, signature := range s.Signatures {
				documents = append(documents, verified(signature.ContentHash, signature.Document))
			}
		}
	}
	if len(documents) == 0 {
		return nil, nil, finding.Refusef(finding.Empty, report.Subjects[0].File,
			"there is no curriculum or skill to make a guide from")
	}
	byHash := func(a, b document) int { return strings.Compare(a.hash, b.hash) }
	slices.SortStableFunc(documents, byHash)
	documents = slices.CompactFunc(documents, func(a, b document) bool { return a.hash == b.hash })
	lines, err = file{documents: documents}.content()
	return lines, slices.DeleteFunc(slices.Clone(report.Subjects), func(s *verify.Subject) bool {
		_, packed := slices.BinarySearchFunc(documents, document{hash: s.ContentHash}, byHash)
		return packed
	}), err
}

// maxEvidence bounds a guide's evidence, which is read into memory whole.
const maxEvidence = 256 << 20

// evidenceLimit is the most that compressed evidence may unpack to. More is what a decompression bomb does.
func evidenceLimit(compressed int) int { return min(16<<20+200*compressed, maxEvidence) }

func tooMuchEvidence(name string, limit int) error {
	return finding.Refusef(finding.Limit, name, "the evidence unpacks to more than a guide's limit of %d bytes", limit)
}

// compressEvidence makes the evidence binary, so that an agent's search passes over it and git leaves it as it is.
func compressEvidence(lines []byte) ([]byte, error) {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, err := w.Write(lines)
	if err := cmp.Or(err, w.Close()); err != nil {
		return nil, err
	}
	if limit := evidenceLimit(compressed.Len()); len(lines) > limit {
		return nil, tooMuchEvidence(guideEvidenceFile, limit)
	}
	return compressed.Bytes(), nil
}

// unpackEvidence undoes compressEvidence. It refuses the places where gzip has room for other text.
func unpackEvidence(name string, compressed []byte) ([]byte, error) {
	damaged := func(cause error) ([]byte, error) {
		return nil, finding.Wrap(finding.PackNoEvidence, name, fmt.Errorf("the guide's evidence is damaged: %w", cause))
	}
	rest, limit := bytes.NewReader(compressed), evidenceLimit(len(compressed))
	r, err := gzip.NewReader(rest)
	if err != nil {
		return damaged(err)
	}
	r.Multistream(false)
	lines, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	switch {
	case err != nil:
		return damaged(err)
	case len(lines) > limit:
		return nil, tooMuchEvidence(name, limit)
	case rest.Len() > 0 || r.Name != "" || r.Comment != "" || len(r.Extra) > 0:
		return damaged(errors.New("the file holds other data beside it"))
	}
	return lines, nil
}

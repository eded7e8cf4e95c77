package layout

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/frozen/guide"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/schemas"
)

// CompileFirstGuide returns the name and files of a [FirstGuide], given its evidence both as read and as stored.
func CompileFirstGuide(set *evidence.Set, compressed, notes []byte) (name string, files []File, err error) {
	var loaded guide.Evidence
	load := func(into *[]guide.Skill, s evidence.Skill, sound bool) error {
		document, err := s.Load()
		*into = append(*into,
			guide.Skill{File: s.File, Document: document, Hash: s.Hash, Sound: sound && s.Verdict == schemas.Pass})
		return err
	}
	for _, s := range set.Skills {
		if err := load(&loaded.Recorded, s, !s.Skill.IsScenario); err != nil {
			return "", nil, err
		}
	}
	for _, c := range set.Curricula {
		curriculum := guide.Curriculum{File: c.File, Hash: c.Hash}
		if curriculum.Document, err = c.Load(); err != nil {
			return "", nil, err
		}
		for _, s := range c.Skills {
			if err := load(&curriculum.Skills, s, !s.FailedChecks); err != nil {
				return "", nil, err
			}
		}
		loaded.Curricula = append(loaded.Curricula, curriculum)
	}
	name, pages, _, err := guide.Compile(loaded, notes)
	return name, guideFiles(pages, notes, File{Path: FirstGuide.EvidenceFile, Bytes: compressed}), err
}

// Decompress reads the evidence of a [FirstGuide]. It refuses the places where gzip has room for other text.
func Decompress(name string, compressed []byte) ([]byte, error) {
	damaged := func(cause error) ([]byte, error) {
		return nil, finding.Wrap(finding.PackNoEvidence, name, fmt.Errorf("the guide's evidence is damaged: %w", cause))
	}
	rest, limit := bytes.NewReader(compressed), limits.GuideEvidence(len(compressed))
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
		return nil, finding.Refusef(finding.Limit, name,
			"the evidence unpacks to more than a guide's limit of %d bytes", limit)
	case rest.Len() > 0 || r.Name != "" || r.Comment != "" || len(r.Extra) > 0:
		return damaged(errors.New("the file holds other data beside it"))
	}
	return lines, nil
}

package layout

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/limits"
)

func tooMuchEvidence(name string, limit int) error {
	return finding.Refusef(finding.Limit, name, "the evidence unpacks to more than a guide's limit of %d bytes", limit)
}

// Compress makes a guide's evidence binary, so that an agent's search passes over it and git leaves it as it is.
func Compress(lines []byte) ([]byte, error) {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, err := w.Write(lines)
	if err := cmp.Or(err, w.Close()); err != nil {
		return nil, err
	}
	if limit := limits.GuideEvidence(compressed.Len()); len(lines) > limit {
		return nil, tooMuchEvidence(GuideEvidenceFile, limit)
	}
	return compressed.Bytes(), nil
}

// Decompress undoes [Compress]. It refuses the places where gzip has room for other text.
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
		return nil, tooMuchEvidence(name, limit)
	case rest.Len() > 0 || r.Name != "" || r.Comment != "" || len(r.Extra) > 0:
		return damaged(errors.New("the file holds other data beside it"))
	}
	return lines, nil
}

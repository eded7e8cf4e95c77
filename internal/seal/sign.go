package seal

import (
	"cmp"
	"crypto"
	"io"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/signature"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// Sign writes each document of a report once, a line each, and then a signature envelope for each subject. The
// report must have no unverifiable subject. An invariant pack that a skill names by hash gets no envelope. The
// documents come from the report, so what is signed is what was verified.
func Sign(w io.Writer, report *verify.Report, key crypto.Signer) error {
	out := &signedStream{w: w, written: map[jsondoc.Digest]bool{}, named: map[string]bool{}}
	var evidence []*verify.Subject
	for _, s := range report.Subjects {
		evidence = append(append(evidence, s.Ancestors()...), s)
	}
	for _, s := range evidence {
		for _, skill := range s.Carried() {
			out.write(skill.Load())
		}
		out.write(s.Document.Load())
	}
	for _, s := range evidence {
		for _, earlier := range s.Signatures {
			out.write(earlier.Document.Load())
		}
	}
	for _, s := range report.Subjects {
		if s.Kind != schemas.KindSignature && (s.Kind != schemas.KindInvariantPack || !out.named[s.ContentHash]) {
			envelope, err := signature.Sign(key, string(s.Kind), s.ContentHash)
			if err != nil {
				return err
			}
			out.write(jsondoc.Parse(envelope))
		}
	}
	return out.err
}

// A signedStream stops at its first error.
type signedStream struct {
	w       io.Writer
	written map[jsondoc.Digest]bool
	named   map[string]bool // hashes of the invariant packs that skills refer to
	err     error
}

func (s *signedStream) write(document jsondoc.Value, err error) {
	if s.err = cmp.Or(s.err, err); s.err != nil {
		return
	}
	if hash := document.Hash(); !s.written[hash] {
		s.written[hash], s.named[document.Get("evidence", "mcp", "invariant_pack_ref").Text()] = true, true
		_, s.err = s.w.Write(append(document.Compact(), '\n'))
	}
}

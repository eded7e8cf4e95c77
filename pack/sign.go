package pack

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/sha256"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/check/signature"
)

const (
	skillSignatureFile = "skill.sig"
	omsFile            = "skill.oms.sig"
	packSignatureFile  = "pack.sig"
)

// A signatureFile signs the files of its directory, and the signature files that come before it.
type signatureFile struct {
	dir, name string
	format    signature.Format
}

// signatureFiles returns the places where a layout may have signatures: in each skill's directory, and then at its top.
func signatureFiles(files []file) (places []signatureFile) {
	isPack := true
	for _, f := range files {
		if dir, name := path.Split(f.path); isSkillFile(name) {
			places = append(places,
				signatureFile{dir, skillSignatureFile, signature.Native}, signatureFile{dir, omsFile, signature.OMS})
			isPack = isPack && dir != ""
		}
	}
	if isPack {
		places = append(places, signatureFile{"", packSignatureFile, signature.Native})
	}
	return places
}

func (s signatureFile) path() string { return s.dir + s.name }

// covered picks the signature's files from those of the whole layout.
func (s signatureFile) covered(all signature.Files) signature.Files {
	files := signature.Files{}
	for path, digest := range all {
		if path, inside := strings.CutPrefix(path, s.dir); inside {
			files[path] = digest
		}
	}
	return files
}

// digests hashes files as they are written, which takes in the members that a content hash leaves out.
func digests(files []file) (signature.Files, error) {
	all := signature.Files{}
	for _, f := range files {
		content, err := f.content()
		if err != nil {
			return nil, err
		}
		all[f.path] = sha256.Sum256(content)
	}
	return all, nil
}

// signed returns the files of a layout together with their signatures. With a nil key it adds none.
func signed(files []file, key crypto.Signer) ([]file, error) {
	if key == nil {
		return files, nil
	}
	all, err := digests(files)
	if err != nil {
		return nil, err
	}
	_, isECDSA := key.Public().(*ecdsa.PublicKey)
	files = slices.Clone(files)
	for _, place := range signatureFiles(files) {
		if place.name == omsFile && !isECDSA {
			continue
		}
		text, err := place.format.Sign(key, place.covered(all))
		if err != nil {
			return nil, err
		}
		files, all[place.path()] = append(files, file{path: place.path(), markdown: text}), sha256.Sum256(text)
	}
	sortFiles(files)
	return files, nil
}

// Sign adds a signature of all its files to the pack, and one to each skill's directory, which an installer copies.
// The key is Ed25519 or P-256. With P-256 each skill also gets a skill.oms.sig, for OpenSSF model signing.
func (p *Pack) Sign(key crypto.Signer) error {
	if err := p.checkCompiled(); err != nil {
		return err
	}
	files, err := signed(p.unsigned, key)
	if err == nil {
		p.files = files
	}
	return err
}

// checkSignatures checks the root's signature files against the files that it should have, and returns their paths.
// It hashes those files as they were written, so what an installer or git changed in them does not matter.
func (c *comparison) checkSignatures(want []file) (checked map[string]bool) {
	checked = map[string]bool{}
	found := make(map[string]input.File, len(c.files))
	for _, f := range c.files {
		if f.Err == nil {
			found[f.Path] = f
		}
	}
	places := slices.DeleteFunc(signatureFiles(want), func(s signatureFile) bool { return found[s.path()].Open == nil })
	if len(places) == 0 {
		return checked
	}
	all, err := digests(asWritten(want, found))
	if err != nil {
		c.findings.Adopt(input.Finding(c.name, err))
		return checked
	}
	const largest = 1 << 20
	own := map[string]*signature.Envelope{}
	for _, place := range places {
		got := found[place.path()]
		checked[got.Path] = true
		text, err := readStart(got, largest)
		if err != nil {
			c.findings.Adopt(input.Finding(got.Name, err))
			continue
		}
		envelope, err := place.format.Check(text, place.covered(all))
		switch {
		case errors.Is(err, signature.ErrOtherFiles):
			c.addf(finding.PackEdited, got.Name, "%v", err)
		case err != nil || len(text) == largest:
			c.addf(finding.SignatureMalformed, got.Name, "%v", signature.ErrMalformed)
		case place.dir == "":
			own[place.name] = envelope
		}
		all[got.Path] = sha256.Sum256(append(bytes.TrimRight(text, "\r\n"), '\n'))
	}
	if len(own) > 0 {
		c.directory.Signed = true
		c.directory.IsSignedBy = func(key crypto.PublicKey) bool {
			return !slices.ContainsFunc(slices.Collect(maps.Values(own)), func(e *signature.Envelope) bool {
				return !e.IsSignedBy(key)
			})
		}
	}
	return checked
}

// asWritten gives each SKILL.md of a layout its proper name, and the compiler version that the found file names.
func asWritten(want []file, found map[string]input.File) []file {
	want = slices.Clone(want)
	for n, f := range want {
		dir, name := path.Split(f.path)
		if isSkillFile(name) {
			want[n].path = dir + skillFile
		}
		if got := found[f.path]; f.source != nil && got.Open != nil {
			text, _ := readStart(got, 1<<20) // comparing the file reports what goes wrong here
			if skill, err := f.source.recompile(text); err == nil {
				want[n].markdown = skill.markdown
			}
		}
	}
	return want
}

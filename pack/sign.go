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

func isSignatureFile(file string) bool {
	name := path.Base(file)
	return name == skillSignatureFile || name == omsFile || name == packSignatureFile
}

// signedDirs has, for each directory that has a signature, the digests of the files under it.
type signedDirs map[string]signature.Files

// newSignedDirs hashes the files of a layout with digest.
func newSignedDirs(
	places []signatureFile, files []file, digest func(file) ([sha256.Size]byte, error),
) (signedDirs, error) {
	dirs := signedDirs{}
	for _, place := range places {
		dirs[place.dir] = signature.Files{}
	}
	for _, f := range files {
		sum, err := digest(f)
		if err != nil {
			return nil, err
		}
		dirs.add(f.path, sum)
	}
	return dirs, nil
}

func (dirs signedDirs) add(path string, digest [sha256.Size]byte) {
	for n := range len(path) {
		if n == 0 || path[n-1] == '/' {
			if files, isSigned := dirs[path[:n]]; isSigned {
				files[path[n:]] = digest
			}
		}
	}
}

// digest hashes a file as it is written, which takes in the members that a content hash leaves out.
func (f file) digest() ([sha256.Size]byte, error) {
	content, err := f.content()
	return sha256.Sum256(content), err
}

// signed returns the files of a layout together with their signatures. With a nil key it adds none.
func signed(files []file, key crypto.Signer) ([]file, error) {
	if key == nil {
		return files, nil
	}
	places := signatureFiles(files)
	dirs, err := newSignedDirs(places, files, file.digest)
	if err != nil {
		return nil, err
	}
	_, isECDSA := key.Public().(*ecdsa.PublicKey)
	files = slices.Clone(files)
	for _, place := range places {
		if place.name == omsFile && !isECDSA {
			continue
		}
		text, err := place.format.Sign(key, dirs[place.dir])
		if err != nil {
			return nil, err
		}
		files = append(files, file{path: place.path(), markdown: text})
		dirs.add(place.path(), sha256.Sum256(text))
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
	dirs, err := newSignedDirs(places, asWritten(want, found), func(f file) ([sha256.Size]byte, error) {
		if read, same := c.rereader.confirms(found[f.path], f); same {
			return read.written, nil
		}
		return f.digest()
	})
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
		envelope, err := place.format.Check(text, dirs[place.dir])
		switch {
		case errors.Is(err, signature.ErrOtherFiles):
			c.addf(finding.PackEdited, got.Name, "%v", err)
		case err != nil || len(text) == largest:
			c.addf(finding.SignatureMalformed, got.Name, "%v", signature.ErrMalformed)
		case place.dir == "":
			own[place.name] = envelope
		}
		dirs.add(got.Path, sha256.Sum256(append(bytes.TrimRight(text, "\r\n"), '\n')))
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

// asWritten gives each SKILL.md of a layout its proper name and, unless its pack decides that, the compiler version
// that the found file names.
func asWritten(want []file, found map[string]input.File) []file {
	want = slices.Clone(want)
	for n, f := range want {
		dir, name := path.Split(f.path)
		if isSkillFile(name) {
			want[n].path = dir + skillFile
		}
		if got := found[f.path]; f.source != nil && f.source.version == "" && got.Open != nil {
			text, _ := readStart(got, 1<<20) // comparing the file reports what goes wrong here
			if skill, err := f.source.recompile(text); err == nil {
				want[n].markdown = skill.markdown
			}
		}
	}
	return want
}

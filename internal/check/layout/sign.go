package layout

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/sha256"
	"path"
	"slices"

	"github.com/supervisor/supervisor/internal/check/signature"
)

// A SignatureFile signs the files of its directory, and the signature files that come before it.
type SignatureFile struct {
	Dir, Name string
	Format    signature.Format
}

const omsFile = "skill.oms.sig"

// SignatureFiles returns the places where a layout may have signatures: in each skill's directory, and then at its top.
func SignatureFiles(files []File) (places []SignatureFile) {
	isPack := true
	for _, f := range files {
		if dir, name := path.Split(f.Path); IsSkillFile(name) {
			places = append(places,
				SignatureFile{dir, "skill.sig", signature.Native}, SignatureFile{dir, omsFile, signature.OMS})
			isPack = isPack && dir != ""
		}
	}
	if isPack {
		places = append(places, SignatureFile{"", "pack.sig", signature.Native})
	}
	return places
}

// Path returns the file's place in the layout.
func (s SignatureFile) Path() string { return s.Dir + s.Name }

// Digests has, for each directory that has a signature, the digests of the files under it.
type Digests map[string]signature.Files

// NewDigests hashes files as they are written, which takes in the members that a content hash leaves out.
func NewDigests(places []SignatureFile, files []File) (Digests, error) {
	dirs := Digests{}
	for _, place := range places {
		dirs[place.Dir] = signature.Files{}
	}
	for _, f := range files {
		content, err := f.Content()
		if err != nil {
			return nil, err
		}
		dirs.Add(f.Path, content)
	}
	return dirs, nil
}

// Add records a file in each signed directory that it is under.
func (dirs Digests) Add(path string, content []byte) {
	digest := sha256.Sum256(content)
	for n := range len(path) {
		if n == 0 || path[n-1] == '/' {
			if files, isSigned := dirs[path[:n]]; isSigned {
				files[path[n:]] = digest
			}
		}
	}
}

// Signed returns the files of a layout together with their signatures. With a nil key it adds none.
func Signed(files []File, key crypto.Signer) ([]File, error) {
	if key == nil {
		return files, nil
	}
	places := SignatureFiles(files)
	dirs, err := NewDigests(places, files)
	if err != nil {
		return nil, err
	}
	_, isECDSA := key.Public().(*ecdsa.PublicKey)
	files = slices.Clone(files)
	for _, place := range places {
		if place.Name == omsFile && !isECDSA {
			continue
		}
		text, err := place.Format.Sign(key, dirs[place.Dir])
		if err != nil {
			return nil, err
		}
		files = append(files, File{Path: place.Path(), Bytes: text})
		dirs.Add(place.Path(), text)
	}
	return sorted(files), nil
}

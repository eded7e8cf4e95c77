// Package schemas holds the JSON Schemas of supervisor's artifacts and their Go types.
//
// Fitting a schema says only that a document is well formed; package verify
// says whether it is true. Hashes are always taken from a document as read,
// never from these types, which leave out fields that other producers write.
//
// Start with [Validate].
package schemas

import (
	"fmt"
	"io/fs"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/shape"
)

// A Kind is a type of artifact.
type Kind string

// The kinds of artifact that have a schema.
const (
	KindCharter       Kind = shape.Charter
	KindSkill         Kind = shape.Skill
	KindCurriculum    Kind = shape.Curriculum
	KindInvariantPack Kind = shape.InvariantPack
	KindSignature     Kind = shape.Signature
)

// Files returns the schemas, each named KIND.schema.json. They refer to each other,
// and to common.schema.json, by those names.
func Files() fs.FS { return shape.Files }

// A Violation is one way in which a document breaks its schema.
type Violation struct {
	Pointer string // RFC 6901
	Message string
}

// Validate tells which kind of artifact a JSON document is, and lists the ways in
// which it breaks that kind's schema. The error, a *verify.RefusalError, is for a document that is no artifact at all.
func Validate(document []byte) (Kind, []Violation, error) {
	v, err := finding.ParseJSON(document)
	if err != nil {
		return "", nil, err
	}
	kind := shape.Identify(v)
	if kind == "" {
		return "", nil, finding.Wrap(finding.NoArtifact, "", fmt.Errorf("the document is %s", shape.NoArtifact))
	}
	var violations []Violation
	shape.Check(kind, v, func(pointer, message string) {
		violations = append(violations, Violation{pointer, message})
	})
	return Kind(kind), violations, nil
}

package schemas

import "slices"

// A SecondRun says what differed when a skill's calls were made again from the same state. It is the producer's word,
// which no verifier can check. Times, and ids after their first appearance, are not listed.
type SecondRun struct {
	Varies []Variation `json:"varies"`
	// StoppedAt is the edge of a call that broke down or had another outcome. Nothing is known from there on.
	StoppedAt *int `json:"stopped_at,omitempty"`
}

// A Variation is a part of a result that differs from run to run.
type Variation struct {
	Edge int `json:"edge"`
	// Pointer is within the edge's observation, and leads on into JSON that is held as text.
	Pointer string        `json:"pointer"`
	Kind    VariationKind `json:"kind"`
	// Words counts the words of the value from 0. It has the first that varies, and the one after the last.
	Words []int `json:"words,omitempty"`
}

// Equal reports whether two variations say the same.
func (v Variation) Equal(w Variation) bool {
	return v.Edge == w.Edge && v.Pointer == w.Pointer && v.Kind == w.Kind && slices.Equal(v.Words, w.Words)
}

// A VariationKind says how much may differ.
type VariationKind string

// The kinds of variation. The first three have Words.
const (
	// VariesAsID is a word that must be the same wherever it recurs.
	VariesAsID VariationKind = "id"
	// VariesAsValue is anything without a space in it.
	VariesAsValue VariationKind = "value"
	// VariesAsText is any passage.
	VariesAsText VariationKind = "text"
	// VariesInOrder is the order of a list's items, or of a text's words.
	VariesInOrder VariationKind = "order"
	// VariesWholly is the whole value, and whether it is there.
	VariesWholly VariationKind = "whole"
)

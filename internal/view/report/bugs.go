package report

import (
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/view/render"
	"github.com/supervisor/supervisor/verify"
)

type shownBug struct {
	*verify.Bug
	// ID names the bug in an address.
	ID    string `json:"id"`
	Title string `json:"title"`
	// Answers has one for each call.
	Answers []string `json:"answers"`
	// Document is empty if the skill holds a secret.
	Document blob `json:"document,omitempty"`
}

func (v *view) addBugs(shown *subject, bugs []*verify.Bug) error {
	ids := shortIDs{}
	for _, b := range bugs {
		document, err := b.Document.Load()
		if err != nil {
			return err
		}
		one := &shownBug{Bug: b, ID: ids.add(b.Skill), Title: render.BugTitle(b)}
		for _, call := range b.Calls {
			one.Answers = append(one.Answers, render.BugAnswer(call))
		}
		if !holdsSecret(gate.Examine(document).Verdicts()) {
			if one.Document, err = v.Blobs.add(document); err != nil {
				return err
			}
		}
		shown.Bugs, shown.documents = append(shown.Bugs, one), append(shown.documents, one.Document)
	}
	return nil
}

package report

import (
	"cmp"
	"slices"

	"github.com/supervisor/supervisor/internal/view/render"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// A view is what the page's scripts draw from.
type view struct {
	Status   verify.Status    `json:"status"`
	Subjects []*subject       `json:"subjects"`
	Skipped  []verify.Skipped `json:"skipped,omitempty"`
	// Ancestors are by content hash.
	Ancestors map[string]*subject `json:"ancestors"`
	Export    export              `json:"export"`
	// Blobs go beside the view, so that the page unpacks only those that are asked for.
	Blobs blobs `json:"-"`

	ids shortIDs
}

type subject struct {
	// ID names the subject in an address.
	ID          string            `json:"id"`
	Kind        schemas.Kind      `json:"kind"`
	File        string            `json:"file"`
	Name        string            `json:"name"`
	Label       string            `json:"label"`
	ContentHash string            `json:"content_hash"`
	Status      verify.Status     `json:"status"`
	Notes       []string          `json:"notes,omitempty"`
	Coverage    *verify.Coverage  `json:"coverage,omitempty"`
	Directory   *verify.Directory `json:"directory,omitempty"`
	IsSuite     bool              `json:"is_suite,omitempty"`
	// Withheld says why the subject is left out of the export.
	Withheld string `json:"withheld,omitempty"`
	Document blob   `json:"document,omitempty"`

	// Charter is JSON text, which may hold what encoding/json would alter.
	Charter string    `json:"charter,omitempty"`
	Grid    *gridView `json:"grid,omitempty"`
	Skills  []*skill  `json:"skills,omitempty"`
	Run     *run      `json:"run,omitempty"`
	// Rules are the results of the charter's rules.
	Rules []verify.RuleResult `json:"rules,omitempty"`
	// Bugs are worst first.
	Bugs []*shownBug `json:"bugs,omitempty"`
	// Strategies are those of the counterexample searches.
	Strategies []string `json:"strategies,omitempty"`
	// Parent is a key of the view's Ancestors.
	Parent string         `json:"parent,omitempty"`
	Repair *verify.Repair `json:"repair,omitempty"`

	outcome  *outcome
	findings []linkedFinding
	// documents are its skills, itself and its signatures.
	documents []blob
}

func newView(report *verify.Report, asked Invocation) (*view, error) {
	v := &view{Status: report.Status, Skipped: report.Skipped, Ancestors: map[string]*subject{}, ids: shortIDs{}}
	for _, s := range report.Subjects {
		shown, err := v.subject(s)
		if err != nil {
			return nil, err
		}
		v.Subjects = append(v.Subjects, shown)
	}
	slices.SortStableFunc(v.Subjects, func(a, b *subject) int { return cmp.Compare(a.order(), b.order()) })
	var err error
	v.Export, err = v.newExport(asked)
	return v, err
}

// order returns a subject's sort key: the worst status comes first and, within a status, the curricula.
func (s *subject) order() int {
	worstFirst := []verify.Status{verify.Unreadable, verify.Unverifiable, verify.Failed, verify.Verified}
	order := 2 * slices.Index(worstFirst, s.Status)
	if s.Kind != schemas.KindCurriculum {
		order++
	}
	return order
}

func (v *view) subject(s *verify.Subject) (*subject, error) {
	shown := &subject{
		ID: v.ids.add(s.ContentHash), Kind: s.Kind, File: s.File, Name: s.Name, ContentHash: s.ContentHash, Status: s.Status,
		Notes: s.Notes, Coverage: s.Coverage, Directory: s.Directory, IsSuite: render.IsSuite(s), Label: render.Label(s),
	}
	if !s.Status.IsHonest() {
		shown.Withheld = "It is " + string(s.Status) + ", so the report holds its findings and none of its content."
	}
	if shown.Withheld != "" || s.Kind == verify.KindInput {
		shown.place(s.Findings)
		return shown, nil
	}
	var err error
	if shown.Skills, err = v.listedSkills(s); err != nil {
		return nil, err
	}
	shown.addRules(s.Rules)
	if s.Coverage != nil {
		if err := shown.describe(s); err != nil {
			return nil, err
		}
	}
	if err := shown.addOutcome(s); err != nil {
		return nil, err
	}
	whole, err := v.addParent(shown, s)
	if err != nil {
		return nil, err
	}
	for _, listed := range shown.Skills {
		shown.documents = append(shown.documents, listed.Document)
	}
	if err := v.addBugs(shown, s.Bugs); err != nil {
		return nil, err
	}
	if whole && !holdsSecret(s.Gates) && !slices.Contains(shown.documents, "") {
		if shown.Document, err = v.Blobs.addDocument(s.Document); err != nil {
			return nil, err
		}
		shown.documents = append(shown.documents, shown.Document)
		if err := v.exportSignatures(shown, s.Signatures); err != nil {
			return nil, err
		}
	} else {
		shown.Withheld = "A skill holds what its redaction profile should have removed, " +
			"and the report does not carry that skill's content."
	}
	if s.Kind == schemas.KindSkill {
		shown.Skills = []*skill{loneSkill(s, shown.Document)}
	}
	shown.place(s.Findings)
	return shown, nil
}

// addParent adds a subject's ancestors to the view, and reports whether all of them can be exported.
func (v *view) addParent(shown *subject, s *verify.Subject) (whole bool, err error) {
	if s.Parent == nil {
		return true, nil
	}
	shown.Parent, shown.Repair = s.Parent.ContentHash, s.Repair
	parent := v.Ancestors[shown.Parent]
	if parent == nil {
		if parent, err = v.subject(s.Parent); err != nil {
			return false, err
		}
		v.Ancestors[shown.Parent] = parent
	}
	return parent.Withheld == "", nil
}

func (v *view) exportSignatures(shown *subject, signatures []*verify.Signature) error {
	for _, signature := range signatures {
		envelope, err := v.Blobs.addDocument(signature.Document)
		if err != nil {
			return err
		}
		shown.documents = append(shown.documents, envelope)
	}
	return nil
}

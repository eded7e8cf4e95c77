package report

import (
	"cmp"
	"slices"

	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/redact"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// A view is what the page's scripts draw from.
type view struct {
	Subjects []*subject       `json:"subjects"`
	Skipped  []verify.Skipped `json:"skipped,omitempty"`
	// Ancestors are by content hash.
	Ancestors map[string]*subject `json:"ancestors"`
	// Blobs go beside the view, so that the page unpacks only those that are asked for.
	Blobs blobs `json:"-"`
}

type subject struct {
	Kind        schemas.Kind     `json:"kind"`
	File        string           `json:"file"`
	Name        string           `json:"name"`
	ContentHash string           `json:"content_hash"`
	Status      verify.Status    `json:"status"`
	Notes       []string         `json:"notes,omitempty"`
	Coverage    *verify.Coverage `json:"coverage,omitempty"`
	// Withheld says why the subject is left out of the export.
	Withheld string `json:"withheld,omitempty"`
	Export   []blob `json:"export,omitempty"`

	// Charter is JSON text, which may hold what encoding/json would alter.
	Charter string    `json:"charter,omitempty"`
	Grid    *gridView `json:"grid,omitempty"`
	Skills  []skill   `json:"skills,omitempty"`
	Dissent []dissent `json:"dissent,omitempty"`
	// Strategies are those of the counterexample searches.
	Strategies []string `json:"strategies,omitempty"`
	// Parent is a key of the view's Ancestors.
	Parent string         `json:"parent,omitempty"`
	Repair *verify.Repair `json:"repair,omitempty"`

	findings []verify.Finding
}

type skill struct {
	*verify.ListedSkill
	// Document is empty if the skill holds a secret.
	Document blob `json:"document,omitempty"`
}

type dissent struct {
	Skill     string `json:"skill"`
	Invariant string `json:"invariant"`
	// CounterExample is JSON text.
	CounterExample string `json:"counter_example,omitempty"`
}

func newView(report *verify.Report) (*view, error) {
	v := &view{Skipped: report.Skipped, Ancestors: map[string]*subject{}}
	for _, s := range report.Subjects {
		shown, err := v.subject(s)
		if err != nil {
			return nil, err
		}
		v.Subjects = append(v.Subjects, shown)
	}
	slices.SortStableFunc(v.Subjects, func(a, b *subject) int { return cmp.Compare(a.order(), b.order()) })
	return v, nil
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
		Kind: s.Kind, File: s.File, Name: s.Name, ContentHash: s.ContentHash, Status: s.Status,
		Notes: s.Notes, Coverage: s.Coverage, findings: s.Findings,
	}
	if s.Status != verify.Verified && s.Status != verify.Failed {
		shown.Withheld = "It is " + string(s.Status) + ", so the report holds its findings and none of its content."
		return shown, nil
	}
	raw, err := s.Document()
	if err != nil {
		return nil, err
	}
	if s.Coverage != nil {
		if err := shown.describe(s, raw); err != nil {
			return nil, err
		}
	}
	for _, listed := range s.Skills {
		document, err := v.skillDocument(listed)
		if err != nil {
			return nil, err
		}
		shown.Skills, shown.Export = append(shown.Skills, skill{listed, document}), append(shown.Export, document)
	}

	whole, err := v.addParent(shown, s)
	if err != nil {
		return nil, err
	}
	var own blob
	if whole && !holdsSecret(s.Gates) && !slices.Contains(shown.Export, "") {
		if own, err = v.Blobs.addDocument(raw); err != nil {
			return nil, err
		}
	}
	if shown.Export = append(shown.Export, own); own == "" {
		shown.Export = nil
		shown.Withheld = "A skill holds what its redaction profile should have removed, " +
			"and the report does not carry that skill's content."
	}
	if own != "" {
		if err := v.exportSignatures(shown, s.Signatures); err != nil {
			return nil, err
		}
	}
	if s.Kind == schemas.KindSkill {
		listed := &verify.ListedSkill{
			File: s.File, Name: s.Name, ContentHash: s.ContentHash, Verdict: s.Verdict, Gates: s.Gates,
		}
		shown.Skills = []skill{{listed, own}}
	}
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
		raw, err := signature.Document()
		if err != nil {
			return err
		}
		envelope, err := v.Blobs.addDocument(raw)
		if err != nil {
			return err
		}
		shown.Export = append(shown.Export, envelope)
	}
	return nil
}

func (v *view) skillDocument(listed *verify.ListedSkill) (blob, error) {
	if holdsSecret(listed.Gates) {
		return "", nil
	}
	raw, err := listed.Document()
	if err != nil {
		return "", err
	}
	return v.Blobs.addDocument(raw)
}

func holdsSecret(gates []schemas.Gate) bool {
	return slices.ContainsFunc(gates, func(g schemas.Gate) bool {
		return g.ID == gate.RedactionVerify && g.Verdict != schemas.Pass
	})
}

// describe adds what a curriculum or charter has: the charter, its grid, and any dissent.
func (s *subject) describe(verified *verify.Subject, raw []byte) error {
	document, err := jsondoc.Parse(raw)
	if err != nil {
		return err
	}
	c, err := charterOf(verified, document)
	if err != nil {
		return err
	}
	s.Charter = string(c.Source.Compact())
	for _, search := range document.Get("counterexample_searches").Items() {
		s.Strategies = append(s.Strategies, redact.Message(search.Get("strategy").Text()))
	}
	slices.Sort(s.Strategies)
	s.Strategies = slices.Compact(s.Strategies)
	for _, claim := range document.Get("invariant_claims").Items() {
		if !claim.Get("critic_dissent").IsTrue() &&
			!claim.Get("panel_verdict", "advocate").Is(string(schemas.OpinionDissent)) {
			continue
		}
		d := dissent{Skill: claim.Get("skill_content_hash").Text(), Invariant: claim.Get("invariant_id").Text()}
		if example := claim.Get("counter_example"); example.Exists() {
			redacted, _ := redact.JSON(example) // it may quote a trace that is withheld
			d.CounterExample = string(redacted)
		}
		s.Dissent = append(s.Dissent, d)
	}
	s.Grid, err = newGridView(c.Grid, verified)
	return err
}

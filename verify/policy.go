package verify

import (
	"bytes"
	"cmp"
	"crypto"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/rules"
	"github.com/supervisor/supervisor/internal/check/shape"
	"github.com/supervisor/supervisor/internal/check/signature"
	"github.com/supervisor/supervisor/schemas"
)

// A Policy is what a caller demands of evidence, beyond its being true. The zero Policy demands nothing.
// Every field but Keys is about curricula, and is not met by a report that has no curriculum.
// Any of those also refuses a skill that no curriculum counts.
type Policy struct {
	// Charter, unless nil, is JSON or YAML. Each curriculum must have its commission: the same
	// charter, but for model, critic_model, faculty, ladder, rng_seed and school_ref.
	Charter []byte
	// MinCoverage, unless nil, is the least Wilson lower bound, from 0 to 1.
	MinCoverage *float64
	// RequireAllPass asks for at least one listed skill, and that each passes its gates,
	// the gate of record and the charter's own gates and rules. If the rules are the gate of record, one must apply.
	// Each of the charter's scenarios must also have run and passed, and the server must have no bug or breakdown.
	RequireAllPass bool
	// RequireWitnessed refuses asserted dimensions, and equal fully redacted traces that cover different cells.
	RequireWitnessed bool
	// RequireSupported asks that the disposition of each curriculum is [schemas.Supported].
	RequireSupported bool
	// Keys are ed25519.PublicKey, or *ecdsa.PublicKey on P-256. If there are any, one of them must have signed
	// each subject. A signature also covers the skills, ancestors and invariant pack that its artifact names by hash.
	// A signed [Directory] covers what is in it, and nothing else covers a guide.
	Keys []crypto.PublicKey
}

// Apply adds a finding to the report for each demand that is not met, which makes its subject [Failed].
// Subjects that are already worse are passed over.
//
// The error is a [RefusalError], and leaves the report as it was. It is for an invalid policy, or for a report that
// lacks the evidence that the policy needs. A report that was decoded from JSON is taken at its word for Charter and
// MinCoverage, but cannot answer the Require fields, nor have its signatures checked.
func (p Policy) Apply(report *Report) error {
	if p.MinCoverage != nil && !(0 <= *p.MinCoverage && *p.MinCoverage <= 1) {
		return invalidPolicy(fmt.Errorf("the minimum coverage is %v, and must be from 0 to 1", *p.MinCoverage))
	}
	pinned, err := p.pinnedCharter()
	if err != nil {
		return invalidPolicy(err)
	}
	trusted := map[string]crypto.PublicKey{}
	for _, key := range p.Keys {
		id, err := signature.KeyID(key)
		if err != nil {
			return invalidPolicy(err)
		}
		trusted[id] = key
	}
	if err := p.checkEvidence(report); err != nil {
		return err
	}

	if len(trusted) > 0 {
		skipUnsignedSources(report)
		for _, s := range report.Subjects {
			s.Notes = slices.DeleteFunc(s.Notes, func(note string) bool { return note == uncheckedNote })
		}
	}
	honest := slices.DeleteFunc(slices.Clone(report.Subjects), func(s *Subject) bool { return !s.Status.IsHonest() })
	if len(trusted) > 0 {
		requireSignatures(honest, trusted)
	}
	hasCurriculum := false
	for _, s := range honest {
		if s.Kind == schemas.KindCurriculum {
			hasCurriculum = true
			p.judge(s, pinned)
		}
	}
	if p.isAboutCurricula() && hasCurriculum && len(honest) == len(report.Subjects) {
		refuseUncounted(honest)
	}
	if p.isAboutCurricula() && !hasCurriculum && len(honest) == len(report.Subjects) {
		none := Finding{Code: finding.PolicyNoCurriculum, Message: "the policy is about curricula, and the input holds none"}
		if len(honest) > 0 {
			none.File = honest[0].File
		}
		report.Subjects = append(report.Subjects, &refused(none).Subject)
	}
	if p.isAboutCurricula() || len(trusted) > 0 {
		refuseLinks(report)
	}
	for _, s := range report.Subjects {
		s.conclude()
		report.Status = cmp.Or(report.Status, Verified).Worse(s.Status)
	}
	return nil
}

func (p Policy) isAboutCurricula() bool {
	return p.Charter != nil || p.MinCoverage != nil || p.RequireAllPass || p.RequireWitnessed || p.RequireSupported
}

// invalidPolicy makes an error a refusal, unless it already is one with findings about the pinned charter.
func invalidPolicy(err error) error {
	if errors.As(err, new(*RefusalError)) {
		return err
	}
	return finding.Wrap(finding.RefusedPolicy, "", err)
}

// checkEvidence refuses a report that lacks something which the policy would have to look at.
func (p Policy) checkEvidence(report *Report) error {
	if report == nil || slices.Contains(report.Subjects, nil) {
		return lacksEvidence("", "its subjects")
	}
	lacksEnvelope := func(sig *Signature) bool { return sig == nil || sig.envelope == nil }
	for _, s := range report.Subjects {
		switch {
		case s.Status != s.status():
			return lacksEvidence(s.File, "the findings behind a status")
		case !s.Status.IsHonest():
		case len(p.Keys) > 0 && slices.ContainsFunc(s.Signatures, lacksEnvelope),
			len(p.Keys) > 0 && s.Directory.isSigned() && s.Directory.envelopes == nil:
			return lacksEvidence(s.File, "the signatures")
		case s.Kind != schemas.KindCurriculum:
		case p.isAboutCurricula() && s.Coverage == nil:
			return lacksEvidence(s.File, "the coverage")
		case (p.RequireAllPass || p.RequireWitnessed || p.RequireSupported) && s.Coverage.tally == nil:
			return lacksEvidence(s.File, "the skills")
		}
	}
	return nil
}

// CommissionRef returns the hash of the commission that Charter pins, or "" if there is no Charter.
func (p Policy) CommissionRef() (string, error) {
	pinned, err := p.pinnedCharter()
	if err != nil {
		return "", invalidPolicy(err)
	}
	if pinned == nil {
		return "", nil
	}
	return pinned.Commission().ContentHash().String(), nil
}

// pinnedCharter returns nil if none is pinned.
func (p Policy) pinnedCharter() (*charter.Charter, error) {
	if p.Charter == nil {
		return nil, nil
	}
	const name = "the pinned charter"
	documents, err := docfile.All(name, bytes.NewReader(p.Charter))
	if err != nil {
		return nil, err
	}
	documents = slices.DeleteFunc(documents, func(d docfile.Document) bool {
		return shape.Identify(d.Value) == shape.Signature
	})
	if len(documents) != 1 {
		return nil, fmt.Errorf("%s must be one document, and is %d", name, len(documents))
	}
	if kind := shape.Identify(documents[0].Value); kind != shape.Charter && kind != "" {
		return nil, fmt.Errorf("%s is a %s, not a charter", name, kind)
	}
	return charter.Load(name, documents[0])
}

// judge adds a finding to a curriculum for each demand, other than Keys, that it does not meet.
func (p Policy) judge(s *Subject, pinned *charter.Charter) {
	findings, c := &finding.List{File: s.File, Document: s.located}, s.Coverage
	if pinned != nil {
		requireCommission(pinned, c, findings)
	}
	// One lucky trial covers a cell, so under trials it is the pass rate that is held to the minimum.
	if t := c.Trials; t != nil && p.MinCoverage != nil && t.WilsonLowerBound < *p.MinCoverage {
		findings.Addf(finding.PolicyCoverage, "/coverage", "%d of %d trials give the bound %v, and the policy asks for %v",
			t.Counted(), t.Total, roundedDown(t.WilsonLowerBound), *p.MinCoverage)
	} else if t == nil && p.MinCoverage != nil && c.WilsonLowerBound < *p.MinCoverage {
		findings.Addf(finding.PolicyCoverage, "/coverage", "%d of %d cells give the bound %v, and the policy asks for %v",
			c.CellsCovered, c.CellsTotal, roundedDown(c.WilsonLowerBound), *p.MinCoverage)
	}
	if p.RequireAllPass {
		requireAllPass(c.tally, findings)
		requireRules(s, findings)
		requireScenarios(c.tally, findings)
		refuseBreakdowns(c, findings)
		refuseBugs(s.Bugs, findings)
	}
	if p.RequireWitnessed {
		requireWitnessed(c.tally, findings)
	}
	if p.RequireSupported {
		requireSupported(c, findings)
	}
	s.add(findings)
}

func requireCommission(pinned *charter.Charter, c *Coverage, findings *finding.List) {
	// Equal sees digits that the hash rounds away.
	if want := pinned.Commission(); want.ContentHash().String() != c.CommissionRef ||
		c.tally != nil && !want.Equal(c.tally.Charter.Commission()) {
		addCommissionDifference(want, c, findings)
	} else if t := c.Trials; t != nil && (t.PerCell != pinned.Trials || t.Total != pinned.TotalTrials()) {
		findings.Addf(finding.PolicyCharter, "/charter/trials", "it is counted out of %d trials, and the pinned charter "+
			"asks for %d of each task, %d in all; import it with `record --charter`",
			t.Total, pinned.Trials, pinned.TotalTrials())
	}
}

// roundedDown shortens a bound for a message, without making it look as if it met the policy.
func roundedDown(bound float64) float64 { return math.Floor(bound*1e4) / 1e4 }

// addCommissionDifference names the first member that differs, or only the hashes if the report was decoded.
func addCommissionDifference(pinned jsondoc.Value, c *Coverage, findings *finding.List) {
	if c.tally == nil {
		findings.Addf(finding.PolicyCharter, "/charter", "the commission is not the pinned one: it hashes to %s, not %s",
			c.CommissionRef, pinned.ContentHash().String())
		return
	}
	pointer, want, got := jsondoc.FirstDifference(pinned, c.tally.Charter.Commission())
	findings.Addf(finding.PolicyCharter, "/charter"+pointer,
		"the commission is not the pinned one: %s is %s here, and %s in the pinned charter",
		strings.TrimPrefix(pointer, "/"), spell(got), spell(want))
}

// spell describes a value for a message, and quotes it only if it is a short scalar.
// A long text is never cut short, because redaction might not recognise half a secret.
func spell(v jsondoc.Value) string {
	switch text := v.Compact(); {
	case !v.Exists():
		return "absent"
	case v.Kind() == jsondoc.Object:
		return "an object"
	case v.Kind() == jsondoc.Array:
		return fmt.Sprintf("a list of %d", v.Len())
	case len(text) > 200:
		return fmt.Sprintf("a text of %d bytes", len(v.TextBytes()))
	default:
		return string(text)
	}
}

func requireAllPass(t *coverage.Tally, findings *finding.List) {
	if len(t.Placements) == 0 {
		findings.Addf(finding.PolicyAllPass, "/skill_bundles", "it lists no skill, so none passes")
	}
	if trials := trialsOf(t); trials != nil && trials.Counted() < trials.Total {
		outcome := "pass"
		if t.Charter.GoesByRewards() {
			outcome = "were rewarded and kept every rule"
		}
		findings.Addf(finding.PolicyAllPass, "/skill_bundles", "%d of %d trials %s, and %d are missing",
			trials.Counted(), trials.Total, outcome, trials.Missing())
	}
	for n, placed := range t.Placements {
		at, gates := fmt.Sprintf("/skill_bundles/%d", n), slices.Concat(placed.Skill.Verdicts(), placed.OwnVerdicts())
		isMiss := func(g schemas.Gate) bool { // requireRules sums up the rules
			return g.Verdict != schemas.Pass && (g.ID != rules.Gate || !t.Charter.HasRules())
		}
		if miss := slices.IndexFunc(gates, isMiss); miss >= 0 {
			findings.Addf(finding.PolicyAllPass, at, "%q does not pass: %s gives %s: %s",
				placed.Skill.Slug, gates[miss].ID, gates[miss].Verdict, gates[miss].Reason)
		} else if placed.Gate(t.Charter.GateOfRecord) == nil {
			findings.Addf(finding.PolicyAllPass, at, "%q does not pass: the gate of record, %s, does not apply to it",
				placed.Skill.Slug, t.Charter.GateOfRecord)
		} else if placed.Skill.Drift != "" && t.Charter.GateOfRecord == gate.ToolIdempotence {
			findings.Addf(finding.PolicyAllPass, at, "%q does not pass: %s", placed.Skill.Slug, placed.Skill.Drift)
		}
	}
}

func requireWitnessed(t *coverage.Tally, findings *finding.List) {
	for n, dimension := range t.Charter.ManifestationSpace {
		if !coverage.Witnessed(t.Charter, dimension) {
			findings.Addf(finding.PolicyWitnessed, fmt.Sprintf("/charter/manifestation_space/%d", n),
				"the dimension %q is asserted: no witness confirms its labels", dimension.Dimension)
		}
	}
	if t.EqualSkeletons > 0 {
		findings.Addf(finding.PolicyWitnessed, "/skill_bundles",
			"fully redacted skills cover different cells with equal traces (repeats: %d), so nothing shows that they differ",
			t.EqualSkeletons)
	}
}

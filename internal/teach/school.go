package teach

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/school"
	"github.com/supervisor/supervisor/internal/teach/journal"
)

// isEnrolled reports whether the run goes into a school's ledger.
func (r *run) isEnrolled() bool {
	return r.options.School.Dir != "" && r.teacher.Charter.SchoolRef != ""
}

// askSchool reads the ledger, and puts what the school knows into the plan. A resumed run keeps its first
// plan, so that it asks the same questions although the school has learned more since.
func (r *run) askSchool(plan *journal.Plan) (ledger school.Digest, err error) {
	s, c, warn := r.options.School, r.teacher.Charter, r.teacher.warn
	var lessons []string
	switch plan.Order = cmp.Or(r.options.Order, school.Stratified); {
	case r.isEnrolled():
		var reading sync.WaitGroup // a school of many runs has as much to read in its lessons as in its ledger
		reading.Go(func() { lessons = s.Lessons(c, warn) })
		if ledger, err = s.Digest(c); err == nil {
			err = s.Enrol(c)
		}
		reading.Wait()
	case plan.Order != school.Stratified:
		err = fmt.Errorf("--route %s needs --school DIR, and a charter with a school_ref", plan.Order)
	case c.SchoolRef != "":
		warn("the charter has a school_ref, but without --school DIR nothing is recorded")
	case s.Dir != "":
		warn("the charter has no school_ref, so nothing is recorded in " + s.Dir)
	}
	plan.SchoolRows, plan.Memory = ledger.Len(), school.Memory(c, r.options.Notes, ledger.RecentAttempts(), lessons)
	return ledger, err
}

// appendRow appends an attempt's row to the ledger. A void row is one that says nothing about the models. The school
// is no part of the evidence, so its failure does not stop the run.
func (r *run) appendRow(o outcome, isVoid bool) {
	if !r.isEnrolled() {
		return
	}
	a, c, runID := o.attempt, r.teacher.Charter, r.runLog.Source()
	row := &school.Row{
		ID: runID + " " + a.key(), Time: r.teacher.env.Clock.Now().UTC(), SchoolRef: c.SchoolRef, Run: runID,
		CharterRef: c.Ref, Invariant: c.InvariantRef.InvariantID, Gate: c.GateOfRecord, Cell: a.Cell,
		Field: c.InvariantRef.Family, Model: r.teacher.teacherOf(a), Declined: a.Declined, Usage: a.spent().Usage(),
		Error: a.Error, Void: isVoid, Challenge: a.Challenge > 0, Review: a.Review,
	}
	_, row.Weight = r.teacher.past.Difficulty(a.Cell)
	var placement *coverage.Placement
	if o.entry != nil {
		placement, row.Reviewer = o.entry.Placement, r.teacher.modelName(RoleAdvocate)
	}
	r.warnOfSchool(r.options.School.Record(row, a.parsed.Document, placement))
}

func (r *run) warnOfSchool(err error) {
	if err != nil {
		r.teacher.warn("the school's record is incomplete: " + err.Error())
	}
}

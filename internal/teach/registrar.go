package teach

import (
	"cmp"
	"fmt"

	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/school"
	"github.com/supervisor/supervisor/internal/teach/journal"
)

// enrolled reports whether the run goes into a school's ledger.
func (r *run) enrolled() bool { return r.School.Dir != "" && r.Charter.SchoolRef != "" }

// consultSchool puts what the school knows into the plan. A resumed run keeps its first
// plan, so that it asks the same questions although the school has learned more since.
func (r *run) consultSchool(plan *journal.Plan) (rows []school.Row, err error) {
	var lessons []string
	switch {
	case r.enrolled():
		if rows, err = r.School.Ledger(); err == nil {
			err = r.School.Enrol(r.Charter)
		}
		lessons = r.School.Lessons(r.Charter, r.Observer.Warn)
	case r.Order != "" && r.Order != school.Stratified:
		err = fmt.Errorf("--route %s needs --school DIR, and a charter with a school_ref", r.Order)
	case r.Charter.SchoolRef != "":
		r.Observer.Warn("the charter has a school_ref, but without --school DIR nothing is recorded")
	case r.School.Dir != "":
		r.Observer.Warn("the charter has no school_ref, so nothing is recorded in " + r.School.Dir)
	}
	plan.Order, plan.SchoolRows = cmp.Or(r.Order, school.Stratified), len(rows)
	plan.Memory = school.Memory(r.Charter, r.Notes, school.NewPast(school.Latest(rows), r.Charter), lessons)
	return rows, err
}

// remember takes up what the plan froze.
func (r *run) remember(plan journal.Plan, rows []school.Row) {
	r.past, r.memory = school.NewPast(school.Latest(rows[:min(len(rows), plan.SchoolRows)]), r.Charter), plan.Memory
	if visited, covered := r.past.Reach(); visited > 0 {
		r.Observer.Warn(fmt.Sprintf("earlier runs of this school visited %d of these %d cells, and covered %d", visited, r.Charter.Grid.Total(), covered))
	}
}

// register appends an attempt's row. The school is no part of the evidence, so its failure does not stop the run.
func (r *run) register(o outcome, void bool) {
	if !r.enrolled() {
		return
	}
	a, c := o.attempt, r.Charter
	row := &school.Row{
		ID: r.journal.Source() + " " + a.key(), Time: r.env.Clock.Now().UTC(), SchoolRef: c.SchoolRef, Run: r.journal.Source(),
		CharterRef: c.Ref, Invariant: c.InvariantRef.InvariantID, Gate: c.GateOfRecord, Cell: a.Cell, Field: c.InvariantRef.Family,
		Model: r.teacherOf(a), Declined: a.Declined, Usage: a.spent().Usage(), Error: a.Error, Void: void, Review: a.Review,
	}
	_, row.Weight = r.past.Difficulty(a.Cell)
	var placement *coverage.Placement
	if o.entry != nil {
		placement, row.Reviewer = o.entry.Placement, r.modelName(RoleAdvocate)
	}
	r.warnOfSchool(r.School.Record(row, a.Skill, placement))
}

func (r *run) archiveLessons() {
	if r.enrolled() {
		r.warnOfSchool(r.School.Consolidate(r.journal.Source()))
	}
}

func (r *run) warnOfSchool(err error) {
	if err != nil {
		r.Observer.Warn("the school's record is incomplete: " + err.Error())
	}
}

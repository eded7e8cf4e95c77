package teach

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/school"
	"github.com/supervisor/supervisor/internal/teach/journal"
)

// A schoolLink is a run's link to the school. It asks what earlier runs learned, and records each attempt.
// If the run is not enrolled, it records nothing.
type schoolLink struct {
	teacher *Teacher
	school  school.School
	order   string
	notes   []string
	warn    func(string)
	// ledger is empty unless the run is enrolled.
	ledger school.Digest
}

func newSchoolLink(t *Teacher, options Options) *schoolLink {
	return &schoolLink{
		teacher: t, school: options.School, order: options.Order, notes: options.Notes, warn: options.Observer.Warn,
	}
}

// enrolled reports whether the run goes into a school's ledger.
func (r *schoolLink) enrolled() bool { return r.school.Dir != "" && r.teacher.Charter.SchoolRef != "" }

// addToPlan puts what the school knows into the plan. A resumed run keeps its first
// plan, so that it asks the same questions although the school has learned more since.
func (r *schoolLink) addToPlan(plan *journal.Plan) (err error) {
	var recent []school.Row
	var lessons []string
	switch {
	case r.enrolled():
		var reading sync.WaitGroup // a school of many runs has as much to read in its lessons as in its ledger
		reading.Go(func() { lessons = r.school.Lessons(r.teacher.Charter, r.warn) })
		if r.ledger, err = r.school.Digest(r.teacher.Charter); err == nil {
			recent, err = r.ledger.RecentAttempts()
		}
		if err == nil {
			err = r.school.Enrol(r.teacher.Charter)
		}
		reading.Wait()
	case r.order != "" && r.order != school.Stratified:
		err = fmt.Errorf("--route %s needs --school DIR, and a charter with a school_ref", r.order)
	case r.teacher.Charter.SchoolRef != "":
		r.warn("the charter has a school_ref, but without --school DIR nothing is recorded")
	case r.school.Dir != "":
		r.warn("the charter has no school_ref, so nothing is recorded in " + r.school.Dir)
	}
	plan.Order, plan.SchoolRows = cmp.Or(r.order, school.Stratified), r.ledger.Len()
	plan.Memory = school.Memory(r.teacher.Charter, r.notes, recent, lessons)
	return err
}

// pastAsOf returns what the school knew when the plan was made, and tells the user how far earlier runs came.
func (r *schoolLink) pastAsOf(plan journal.Plan) school.Past {
	past := r.ledger.Past(plan.SchoolRows)
	if visited, covered := past.Reach(); visited > 0 {
		r.warn(fmt.Sprintf("earlier runs of this school visited %d of these %d cells, and covered %d",
			visited, r.teacher.Charter.Grid.Total(), covered))
	}
	return past
}

// appendRow appends an attempt's row to the ledger. A void row is one that says nothing about the models. The school
// is no part of the evidence, so its failure does not stop the run.
func (r *schoolLink) appendRow(runID string, o outcome, void bool) {
	if !r.enrolled() {
		return
	}
	a, c := o.attempt, r.teacher.Charter
	row := &school.Row{
		ID: runID + " " + a.key(), Time: r.teacher.env.Clock.Now().UTC(), SchoolRef: c.SchoolRef, Run: runID,
		CharterRef: c.Ref, Invariant: c.InvariantRef.InvariantID, Gate: c.GateOfRecord, Cell: a.Cell,
		Field: c.InvariantRef.Family, Model: r.teacher.teacherOf(a), Declined: a.Declined, Usage: a.spent().Usage(),
		Error: a.Error, Void: void, Review: a.Review,
	}
	_, row.Weight = r.teacher.past.Difficulty(a.Cell)
	var placement *coverage.Placement
	if o.entry != nil {
		placement, row.Reviewer = o.entry.Placement, r.teacher.modelName(RoleAdvocate)
	}
	r.warnOfSchool(r.school.Record(row, a.parsed.Document, placement))
}

func (r *schoolLink) archiveLessons(runID string) {
	if r.enrolled() {
		r.warnOfSchool(r.ledger.Consolidate(runID))
	}
}

func (r *schoolLink) warnOfSchool(err error) {
	if err != nil {
		r.warn("the school's record is incomplete: " + err.Error())
	}
}

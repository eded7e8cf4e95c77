package grade

import (
	"time"

	"github.com/google/uuid"

	"github.com/supervisor/supervisor/internal/model/faculty"
	"github.com/supervisor/supervisor/internal/school"
)

// Row returns the grade as a new row of a school's ledger, credited to the model that wrote the patch.
func (r *Report) Row(author string, at time.Time) school.Row {
	return school.Row{
		ID: uuid.NewString(), Time: at.UTC(), Field: string(faculty.Code), Model: author,
		Passed: r.Passed, Error: r.Error, Reviewer: r.Reviewer, Review: r.Review, Score: r.Score, Weight: r.Weight,
	}
}

package verify_test

import (
	"slices"
	"testing"

	"github.com/supervisor/supervisor/verify"
)

func TestEveryCurriculumCountsEveryBadCopyOfItsSkill(t *testing.T) {
	good := skill(says("hello"))
	run := seal(curriculum(charter(), 1, good))
	bad := edit(good, `/manifest/name="Edited"`)
	report := check(append(slices.Repeat([]object{bad}, 150), good, run, run)...)
	if len(report.Subjects) != 2 {
		t.Fatalf("%d subjects", len(report.Subjects))
	}
	for _, s := range report.Subjects {
		counted := slices.ContainsFunc(s.Findings, func(f verify.Finding) bool {
			return f.Code == "curriculum.unverifiable_skill" && f.Message == "50 more like these are not shown (150 in all)"
		})
		if s.Status != verify.Unverifiable || !counted {
			t.Errorf("got %s, ending in %v", s.Status, s.Findings[len(s.Findings)-1])
		}
	}
}

package verify_test

import (
	"bytes"
	"testing"

	"github.com/supervisor/supervisor/verify"
)

func TestReadingStopsAfterManyFaultyArtifacts(t *testing.T) {
	report := verify.Bytes("many", bytes.Repeat([]byte(`{"bundle_version":0}`), 100_000))
	last := report.Subjects[len(report.Subjects)-1]
	if len(report.Subjects) > 1100 || last.Findings[0].Code != "input.limit" || report.Status != verify.Unverifiable {
		t.Errorf("%s, with %d subjects, the last of which has %v", report.Status, len(report.Subjects), last.Findings)
	}
}

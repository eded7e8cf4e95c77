package cli

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

func redactCommand() *cli.Command {
	return &cli.Command{
		Name: "redact", Category: "Publish", ArgsUsage: inputsUsage,
		Usage: "remove secrets from skills, run the gates again, and re-seal",
		Description: "Writes the skills to stdout, a line each. A skill under the full profile stays under it.\n\n" +
			examples("supervisor redact --profile full skill.json > public.json"),
		Flags:  []cli.Flag{profileFlag()},
		Action: runRedact,
	}
}

func profileFlag(others ...string) cli.Flag {
	return choiceFlag("profile", "redaction `PROFILE`", append([]string{string(schemas.ProfilePII), string(schemas.ProfileFull)}, others...)...)
}

func runRedact(_ context.Context, c *cli.Command) error {
	report, err := honestArguments(c)
	if err != nil {
		return err
	}
	var skills, leftOut []*verify.Subject
	for _, s := range report.Subjects {
		switch s.Kind {
		case schemas.KindCurriculum:
			return usageError(c, "%s holds a curriculum, and redaction changes the hashes that it lists; "+
				"redact the skills alone (jq -c 'select(.bundle_version)' picks them out), "+
				"then make a new curriculum with 'supervisor stage seal', given the old one too", s.File)
		case schemas.KindSkill:
			skills = append(skills, s)
		default:
			leftOut = append(leftOut, s)
		}
	}
	if skills == nil {
		return finding.Refusef(finding.Empty, report.Subjects[0].File, "there is no skill to redact")
	}
	warnLeftOut(leftOut)
	var status error
	anyChanged := false
	for _, s := range skills {
		before, after, err := redactSubject(s, schemas.Profile(c.String("profile")))
		if err != nil {
			return fmt.Errorf("%s: %w", s.File, err)
		}
		if err := printLine(after.Raw()); err != nil {
			return err
		}
		anyChanged = anyChanged || !before.Equal(after)
		if !passesRedacted(s, after) {
			status = exit(exitFailed)
		}
	}
	if anyChanged {
		warnf("re-sealed: a signature of an original no longer applies, so sign the output again")
	}
	return status
}

func redactSubject(s *verify.Subject, profile schemas.Profile) (before, after jsondoc.Value, err error) {
	document, err := s.Document()
	if err == nil {
		before, err = jsondoc.Parse(document)
	}
	if err != nil {
		return before, after, err
	}
	if before.Get("proof", "redaction_result", "profile").Is(string(schemas.ProfileFull)) {
		profile = schemas.ProfileFull
	}
	if document, err = seal.Reseal(before, profile, before.Get("proof", "computed_at").Text()); err == nil {
		after, err = jsondoc.Parse(document)
	}
	return before, after, err
}

// passesRedacted says on stderr why not. Removing the evidence of a failure does not make a pass.
func passesRedacted(original *verify.Subject, redacted jsondoc.Value) bool {
	name, proof := redacted.Get("manifest", "slug").Text(), redacted.Get("proof")
	if verdict := proof.Get("overall_verdict").Text(); verdict != string(schemas.Pass) {
		warnf("the verdict of the redacted skill %s is %s; 'supervisor verify' says why", name, verdict)
		return false
	}
	for _, g := range original.Gates {
		if g.Verdict != schemas.Pass && g.ID != gate.RedactionVerify {
			warnf("the skill %s passes only because redaction removed what %s objected to", name, g.ID)
			return false
		}
	}
	return true
}

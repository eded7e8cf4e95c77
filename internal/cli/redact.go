package cli

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/redact"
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
	profiles := append([]string{
		string(schemas.ProfileSecrets), string(schemas.ProfilePII), string(schemas.ProfileFull),
	}, others...)
	return choiceFlag("profile", "remove what `PROFILE` covers", profiles...)
}

// chosenProfile tells the default from an explicit secrets, which labels a skill so even if it held none.
func chosenProfile(c *cli.Command) schemas.Profile {
	if !c.IsSet("profile") {
		return seal.DefaultProfile
	}
	return schemas.Profile(c.String("profile"))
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
		redacted, err := seal.Redact(s, chosenProfile(c))
		if err != nil {
			return fmt.Errorf("%s: %w", s.File, err)
		}
		if len(s.Bugs) > 0 {
			if _, err := seal.BugOf(redacted.Document); err != nil {
				warnf("the bug %s is left out, since once it is redacted %v", redacted.Slug, err)
				status = exit(exitFailed)
				continue
			}
		}
		if err := printLine(redacted.Document); err != nil {
			return err
		}
		if redacted.Damaged {
			warnDamaged("the skill " + redacted.Slug)
		}
		anyChanged = anyChanged || redacted.Changed
		if len(s.Bugs) == 0 && !warnUnlessPassing(redacted) {
			status = exit(exitFailed)
		}
	}
	if anyChanged {
		warnf("re-sealed: a signature of an original no longer applies, so sign the output again")
	}
	return status
}

func warnDamaged(where string) {
	warnf("%s: %s; --profile secrets spares it", where, redact.LookAlikeWarning)
}

// warnUnlessPassing reports whether a redacted skill passes, and says on stderr why if it does not.
func warnUnlessPassing(skill *seal.Redacted) (passes bool) {
	switch {
	case skill.Verdict != schemas.Pass:
		warnf("the verdict of the redacted skill %s is %s; 'supervisor verify' says why", skill.Slug, skill.Verdict)
	case skill.EarlierObjection != "":
		warnf("the skill %s passes only because redaction removed what %s objected to", skill.Slug, skill.EarlierObjection)
	default:
		return true
	}
	return false
}

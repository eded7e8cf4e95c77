package cli

import (
	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/check/lazy"
)

const overview = `To test an MCP server, start with 'supervisor test --help'.
A charter says what to teach: a rule (the invariant), a grid of conditions (the cells) and a budget.
A skill is the record of one attempt at one cell, and gates are the checks that it must pass.
A curriculum lists a run's skills and the cells that they cover, and a pack is one made ready to install.
'supervisor COMMAND --help' explains a command. The manual is in docs/, with the terms in docs/glossary.md.

Exit codes: 0 verified, 1 unverifiable, 2 wrong usage or an unreadable file, 3 honest but failed.

`

// inGroup puts flags under one heading of the help.
func inGroup(heading string, flags ...cli.Flag) []cli.Flag {
	for _, flag := range flags {
		flag.(cli.CategorizableFlag).SetCategory(heading)
	}
	return flags
}

var (
	libraryFlagLine = cli.FlagStringer
	spelledTwice    = lazy.Regexp(` \[ -.* \](\t.*)`)
)

// flagLine says in a word that a flag may be repeated, where the library would spell the flag twice.
func flagLine(flag cli.Flag) string {
	return spelledTwice().ReplaceAllString(libraryFlagLine(flag), "$1 (repeatable)")
}

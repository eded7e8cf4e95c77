package cli

import (
	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/check/lazy"
)

const overview = `To test an MCP server, run: supervisor test --scratch --mcp 'COMMAND'
To check an agent's traces against rules, use record, then verify or report.

Example:
  supervisor record --rules examples/traces/rules.yaml examples/traces/*.json > run.jsonl
  supervisor verify run.jsonl
  supervisor report -o report.html run.jsonl

'supervisor COMMAND --help' explains a command. The manual is in docs/, with the terms in docs/glossary.md.

Exit codes: 0 verified, 1 unverifiable, 2 wrong usage or an unreadable file, 3 honest but failed.`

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

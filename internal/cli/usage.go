package cli

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/check/spelling"
)

// prepare sets up a command and its subcommands so that they all report wrong usage in the same way.
func prepare(c *cli.Command) {
	c.DisableSliceFlagSeparator = true
	c.OnUsageError = func(_ context.Context, c *cli.Command, err error, _ bool) error {
		return usageError(c, "%s", plainFlagError(c, err))
	}
	if c.Action == nil {
		c.Action = requireSubcommand
	} else {
		c.HideHelpCommand = true // a file may be called help
		c.Action = withSettledRecordings(c.Name, c.Action)
	}
	for _, sub := range c.Commands {
		prepare(sub)
	}
}

func requireSubcommand(_ context.Context, c *cli.Command) error {
	if !c.Args().Present() {
		return showUsage(c)
	}
	switch c.Name + " " + c.Args().First() {
	case "supervisor version":
		return usageError(c, "the flag --version prints the version")
	case "run resume":
		return usageError(c, "a run is resumed by repeating its teach command")
	}
	var names []string
	for _, sub := range c.VisibleCommands() {
		names = append(names, sub.Name)
	}
	return usageError(c, "unknown command %q%s", c.Args().First(), spelling.Hint(c.Args().First(), names))
}

// firstSet returns the name of the first of the flags that was given, or "".
func firstSet(c *cli.Command, flags []cli.Flag) string {
	for _, flag := range flags {
		if name := flag.Names()[0]; c.IsSet(name) {
			return name
		}
	}
	return ""
}

func usageError(c *cli.Command, format string, args ...any) error {
	return fmt.Errorf("%s\nSee '%s --help'", fmt.Sprintf(format, args...), c.FullName())
}

// showUsage prints help as a complaint: on stderr, and with a failing exit code.
func showUsage(c *cli.Command) error {
	template := cli.CommandHelpTemplate
	if c == c.Root() {
		template = cli.RootCommandHelpTemplate
	} else if len(c.VisibleCommands()) > 0 {
		template = cli.SubcommandHelpTemplate
	}
	cli.HelpPrinter(os.Stderr, template, c)
	return exit(exitUsage)
}

func examples(lines ...string) string { return "Example:\n  " + strings.Join(lines, "\n  ") }

// plainFlagError rewords the library's complaints, which write a flag with one dash and quote Go's parsers.
func plainFlagError(c *cli.Command, err error) string {
	if name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -"); unknown {
		if name == "rules" {
			return "unknown flag --rules; to check logs: supervisor record --rules FILE LOGS | supervisor verify"
		}
		var known []string
		for _, flag := range c.Flags {
			known = append(known, "--"+flag.Names()[0])
		}
		if len(name) > 1 {
			name = "-" + name
		}
		return "unknown flag -" + name + spelling.Hint("-"+name, known)
	}
	text := regexp.MustCompile(`(for flag|argument:) -([a-z-]{2,})`).ReplaceAllString(err.Error(), "$1 --$2")
	wantedByParser := map[string]string{
		": strconv.ParseFloat:": "a number",
		": strconv.ParseInt:":   "a whole number",
		": time: ":              "a duration such as 90s, 15m or 168h",
	}
	for parser, wanted := range wantedByParser {
		if start, _, found := strings.Cut(text, parser); found {
			return start + ": it must be " + wanted
		}
	}
	return text
}

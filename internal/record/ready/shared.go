package ready

import "strings"

// shared fills in the parts that several rules have in common.
var shared = strings.NewReplacer(
	// The names that coding agents give to their shell.
	"$SHELLS", "[Bash, bash, shell, shell_command, local_shell, exec_command, execute_bash, bash_command, "+
		"run_shell_command, run_terminal_cmd, terminal]",
	// A shell call's command as one text. What follows the start of a here-document is data, and is left out.
	"$COMMAND", `[call.args.?command.or(call.args.?cmd).or(call.args.?keystrokes).orValue("")]`+
		`.map(c, type(c) == list ? c.join(" ") : string(c))`+
		`.map(c, c.contains("<<") ? regex.replace(c, r'(?s)(<<[^\n]*)\n.*', r'\1') : c)[0]`,
	"$CALL_TARGET", target("call"),
	"$EARLIER_TARGET", target("c"),
	// In a pattern, the place in a command where a program's name stands.
	"$START", `(?:^|[;&|(\n]|\s-l?c\s+["\x27]?)\s*(?:sudo\s+)?`,
)

// target is the path or id that a call is about, with one slash before it: its first argument among params.keys.
func target(call string) string {
	return `regex.replace("%s".format([params.keys.filter(k, k in ` + call + `.args).map(k, ` + call + `.args[k])[?0]` +
		`.orValue("")]), r'^[./~]*', "/", 1)`
}

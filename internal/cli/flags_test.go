package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v3"
)

// variants gives the number of forms of each flag that is not the same in every command, and the reason.
var variants = map[string]struct {
	forms int
	why   string
}{
	"allow-tool":     {2, "a suite has every safe tool, and its settings skip some; elsewhere the flag picks them"},
	"charter":        {4, "a policy's file, the file that stage seal or record seals under, and a switch of discover"},
	"format":         {3, "each command lists the formats that it can write"},
	"invariant-pack": {2, "released: school alumni takes one for each server"},
	"jobs":           {2, "side by side, teaching spends faster, so it must be asked for; replay spends nothing"},
	"key":            {2, "a command that signs takes the private key, and one that checks takes public keys"},
	"model":          {2, "released: teach runs the model, and grade credits it with a patch"},
	"output":         {4, "each command says what it writes there"},
	"profile":        {2, "only a recording can be left unredacted"},
}

func TestAFlagIsTheSameInEveryCommand(t *testing.T) {
	forms := map[string]map[string][]string{} // by flag and form, the commands
	longNames := map[string]string{}
	var visit func(c *cli.Command)
	visit = func(c *cli.Command) {
		for _, flag := range c.Flags {
			name := flag.Names()[0]
			if forms[name] == nil {
				forms[name] = map[string][]string{}
			}
			form := fmt.Sprintf("%T %s", flag, flag) // the help has the short form, the default and the variable
			forms[name][form] = append(forms[name][form], c.Name)
			for _, short := range flag.Names()[1:] {
				if other, taken := longNames[short]; taken && other != name {
					t.Errorf("-%s stands for both --%s and --%s", short, name, other)
				}
				longNames[short] = name
			}
		}
		for _, sub := range c.Commands {
			visit(sub)
		}
	}
	visit(&cli.Command{Commands: commands()})
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(forms)), slices.Sorted(maps.Keys(variants))) {
		if want := max(1, variants[name].forms); len(forms[name]) != want {
			var lines strings.Builder
			for form, users := range forms[name] {
				fmt.Fprintf(&lines, "\n%v: %s", users, form)
			}
			t.Errorf("--%s has %d forms, not %d (%s):%s", name, len(forms[name]), want, variants[name].why, &lines)
		}
	}
}

package cli

import (
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
)

// spellOut rewrites what the library would refuse or misread: -qj2 becomes -q -j=2, and 010 is not octal.
func spellOut(c *cli.Command, args []string) []string {
	args = slices.Clone(args)
	for i := 1; i < len(args) && args[i] != "--"; i++ {
		if sub := c.Command(args[i]); sub != nil {
			c = sub
			continue
		}
		if arg := args[i]; len(arg) > 2 && isSwitch(c, arg[:2]) && arg[2] != '=' && !isLongFlag(c, arg) {
			args = slices.Replace(args, i, i+1, arg[:2], "-"+arg[2:])
		}
		word, value, hasValue := strings.Cut(args[i], "=")
		flag := valueFlag(c, word)
		if flag == nil && len(word) > 2 && !isLongFlag(c, word) {
			flag, word, value, hasValue = valueFlag(c, word[:2]), word[:2], args[i][2:], true
		}
		switch {
		case flag == nil:
		case hasValue:
			args[i] = word + "=" + decimal(flag, value)
		case i+1 < len(args):
			i++
			args[i] = decimal(flag, args[i])
		}
	}
	return args
}

// valueFlag returns the flag that a word names, if that flag takes a value.
func valueFlag(c *cli.Command, word string) cli.Flag {
	for _, flag := range c.Flags {
		if _, isBool := flag.(*cli.BoolFlag); !isBool && isNameOf(flag, word) {
			return flag
		}
	}
	return nil
}

// isLongFlag picks out a long flag with one dash, such as -one-session, which is not -o with a value.
func isLongFlag(c *cli.Command, word string) bool {
	word, _, _ = strings.Cut(word, "=")
	return slices.ContainsFunc(c.Flags, func(flag cli.Flag) bool { return isNameOf(flag, word) })
}

func isSwitch(c *cli.Command, word string) bool {
	return isLongFlag(c, word) && valueFlag(c, word) == nil
}

func isNameOf(flag cli.Flag, word string) bool {
	return strings.HasPrefix(word, "-") && slices.Contains(flag.Names(), strings.TrimLeft(word, "-"))
}

func decimal(flag cli.Flag, value string) string {
	if _, isWhole := flag.(*cli.IntFlag); isWhole {
		return regexp.MustCompile(`^0+(\d)`).ReplaceAllString(value, "$1")
	}
	return value
}

package verify

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/supervisor/supervisor/internal/check/lazy"
)

// A frontmatter maps each key, written as "name" or "metadata.id", to its value. A key that holds others has the
// value "", under its name and a dot.
type frontmatter map[string]string

var (
	frontmatterLine = lazy.Regexp(`^( {0,8})([A-Za-z][\w-]*):(?: ([^\r\x{85}\x{2028}\x{2029}]+))?$`)
	quotedString    = lazy.Regexp(`^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')$`)
)

// installerKeys are what `gh skill install` adds, each with the form of its value.
var installerKeys = map[string]func() *regexp.Regexp{
	"metadata.local-path":      lazy.Regexp(`^(?:/|[A-Za-z]:\\|\\\\)` + pathWord + `(?: ` + pathWord + `){0,5}$`),
	"metadata.github-repo":     lazy.Regexp(`^https://[A-Za-z0-9.-]+/[\w.-]+/[\w.-]+$`),
	"metadata.github-path":     lazy.Regexp(`^[\pL\pN_./@+-]*$`),
	"metadata.github-ref":      gitRef,
	"metadata.github-pinned":   gitRef,
	"metadata.github-tree-sha": lazy.Regexp(`^(?:[0-9a-f]{40}|[0-9a-f]{64})$`),
}

var gitRef = lazy.Regexp(`^\w[\w./@+-]*$`)

// pathWord does not start with @, after which a host would attach a file.
const pathWord = `[\pL\pN_./\\(&~+-][\pL\pM\pN_./\\()'&,~@+-]*`

const maxInstallerValue = 400

// splitFrontmatter returns the lines between the two markers, and what follows them.
func splitFrontmatter(text string) (head, body string, found bool) {
	rest, opened := strings.CutPrefix(text, "---\n")
	head, body, closed := strings.Cut(rest, "\n---\n")
	return head, body, opened && closed
}

// parseFrontmatter takes only one key to a line, with at most one string. The rest of YAML has room for text that
// is no part of any value, or that two hosts read differently.
func parseFrontmatter(head string) (frontmatter, error) {
	values, parent, indent := frontmatter{}, "", ""
	for line := range strings.SplitSeq(head, "\n") {
		match := frontmatterLine().FindStringSubmatch(line)
		if match == nil {
			return nil, errors.New("has a line that is more than a key and a string")
		}
		spaces, key, spelling := match[1], match[2], match[3]
		switch {
		case spaces == "":
			parent, indent = "", ""
		case parent == "" || spelling == "" || indent != "" && spaces != indent:
			return nil, errors.New("has a line that is indented wrongly")
		default:
			key, indent = parent+key, spaces
		}
		value, isString := readString(spelling)
		if spelling == "" {
			key += "."
			parent = key
		} else if !isString {
			return nil, errors.New("has a value that is not just a string")
		}
		if _, repeated := values[key]; repeated {
			return nil, errors.New("repeats a key")
		}
		values[key] = value
	}
	return values, nil
}

// readString decodes a quoted string, or a bare one that a YAML writer would leave bare.
func readString(spelling string) (value string, ok bool) {
	if quotedString().MatchString(spelling) {
		err := yaml.Unmarshal([]byte(spelling), &value)
		return value, err == nil
	}
	written, err := yaml.Marshal(spelling)
	return spelling, err == nil && string(written) == spelling+"\n"
}

// compareFrontmatter compares by value, and returns the keys that an installer added.
// An error completes the words "its frontmatter", and quotes nothing from got, which may hold a secret.
func compareFrontmatter(got, want string) (added []string, err error) {
	if got == want {
		return nil, nil
	}
	// Some hosts end the frontmatter at the first, and run what follows the second, even between quotes.
	for _, active := range []string{"---", "!`"} {
		if strings.Count(got, active) > strings.Count(want, active) {
			return nil, fmt.Errorf("holds %q, which a host would act on", active)
		}
	}
	found, err := parseFrontmatter(got)
	if err != nil {
		return nil, err
	}
	wanted, err := parseFrontmatter(want)
	if err != nil {
		return nil, errors.New("is not what the evidence compiles to")
	}
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		if value, present := found[key]; !present || value != wanted[key] {
			return nil, fmt.Errorf("lacks the %s that the evidence compiles to", strings.TrimSuffix(key, "."))
		}
		delete(found, key)
	}
	added = slices.Sorted(maps.Keys(found))
	for _, key := range added {
		if form := installerKeys[key]; form == nil {
			return nil, errors.New("has a key that no known installer adds")
		} else if len(found[key]) > maxInstallerValue || !form().MatchString(found[key]) {
			return nil, fmt.Errorf("has a %s that does not look like an installer's", key)
		}
	}
	return added, nil
}

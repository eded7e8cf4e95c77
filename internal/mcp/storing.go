package mcp

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/supervisor/supervisor/internal/body/process"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/schemas"
)

const projectReference = "${workspaceFolder}"

// Store returns the server that the flags resolved to in a form that may be committed, and the variables that it needs
// from the environment, with the values that they stand for. Those of the command and the URL are added to the
// secrets of config, as they will be in later runs.
func Store(f Flags, config *Config, project string) (Stored, map[string]string, error) {
	here, err := os.Getwd()
	if err != nil {
		return Stored{}, nil, err
	}
	w := &storer{project: project, dir: cmp.Or(config.Dir, here), variables: map[string]string{}}
	w.known = slices.Clone(config.Secrets)
	w.findAnchors(here)
	s := Stored{
		SSE: config.LegacySSE, Scratch: config.Scratch, AllowTools: config.NamedTools,
		Env: map[string]string{}, Headers: map[string]string{},
	}
	if f.Timeout != 0 {
		s.Timeout = f.Timeout.String()
	}
	for _, name := range slices.Sorted(maps.Keys(config.Env)) {
		s.Env[name] = w.variable(name, config.Env[name], slices.Contains(f.Env, name))
	}
	for _, name := range slices.Sorted(maps.Keys(config.Headers)) {
		s.Headers[name] = w.header(name, config.Headers.Get(name))
	}
	// A reset, a server that has one, and a launcher such as npm depend on where they are run.
	if dir := w.path(w.dir); dir != "." && (config.Command != nil && needsProject(*config) ||
		config.Reset != "" && w.isNear(w.dir)) {
		s.Cwd, w.keepsDir = dir, true
	}
	if config.Fixture != "" {
		s.Fixture = w.path(config.Fixture)
	}
	for _, path := range config.AllowedPaths {
		s.AllowPaths = append(s.AllowPaths, w.path(path))
	}
	s.Command, s.URL = w.command(config.Command, config.hasScratch()), w.address(config.URL)
	for name, value := range w.variables {
		if strings.Contains(s.Command+s.URL, "${"+name+"}") && looksSecret(name, value) {
			config.Secrets = append(config.Secrets, value)
		}
	}
	if reset, err := process.Split(config.Reset); err == nil {
		w.dir = here
		s.Reset = w.command(reset, false)
	}
	return s, w.variables, nil
}

// A storer takes the secrets and this machine's paths out of a server's configuration.
type storer struct {
	// dir is where the command's relative paths begin. keepsDir is set if they will begin there in later runs too.
	project, dir string
	keepsDir     bool
	// anchors are the directories that differ between clones and users, the closest to the project first.
	anchors []anchor
	// variables has the values that were taken out, by name. known has those that are secrets wherever they occur.
	variables map[string]string
	known     []string
}

type anchor struct{ dir, reference string }

func (w *storer) findAnchors(here string) {
	home, _ := os.UserHomeDir()
	near := []string{w.project}
	for dir := w.project; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, ".git")) {
			near = append(near, dir)
			break
		}
	}
	// The way from the project to the working directory must not spell out the home.
	if home == "" || !isWithin(here, home) && (isWithin(home, w.project) || !isWithin(home, here)) {
		near = append(near, here)
	}
	for _, dir := range near {
		if way, err := filepath.Rel(w.project, dir); err == nil && dir != filepath.Dir(dir) {
			w.anchors = append(w.anchors, anchor{dir, strings.TrimSuffix(projectReference+"/"+filepath.ToSlash(way), "/.")})
		}
	}
	if home != filepath.Dir(home) && filepath.IsAbs(home) {
		w.anchors = append(w.anchors, anchor{filepath.Clean(home), "${userHome}"})
	}
}

// isNear reports whether a directory is in the project or above it, and so exists for any clone, or in the checkout.
func (w *storer) isNear(dir string) bool {
	return isWithin(w.project, dir) || isWithin(dir, w.project) && dir != filepath.Dir(dir) ||
		slices.ContainsFunc(w.anchors, func(a anchor) bool {
			return strings.HasPrefix(a.reference, projectReference) && isWithin(a.dir, w.project) && isWithin(a.dir, dir)
		})
}

func (w *storer) anchorPaths(text string) string {
	for _, a := range w.anchors {
		whole := regexp.MustCompile(`(^|^-\w|[^\w.}-])` + regexp.QuoteMeta(a.dir) + `($|[^\w.-])`)
		for whole.MatchString(text) { // two paths may share the sign between them
			text = whole.ReplaceAllString(text, "${1}"+strings.ReplaceAll(a.reference, "$", "$$")+"${2}")
		}
	}
	return text
}

func (w *storer) path(path string) string {
	path, _ = filepath.Abs(path) // the working directory is known
	if path = w.anchorPaths(escape(path)); path == projectReference {
		return "."
	}
	return strings.TrimPrefix(path, projectReference+"/")
}

func escape(text string) string { return strings.ReplaceAll(text, "${", escapedReference) }

var notInName = lazy.Regexp(`[^A-Z0-9]+`)

// secret returns the reference to a variable for a value. It prefers one that holds the value now, since the user's
// shell most likely took it from there.
func (w *storer) secret(suggestion, value string) string {
	if name := holderOf(value); name != "" {
		return w.refer(name, value)
	}
	stem := strings.Trim(notInName().ReplaceAllString(strings.ToUpper(suggestion), "_"), "_")
	if !looksSecret(stem, "") {
		stem += "_SECRET"
	}
	name := "MCP_" + stem
	for n := 2; w.variables[name] != "" && w.variables[name] != value; n++ {
		name = fmt.Sprintf("MCP_%s_%d", stem, n)
	}
	return w.refer(name, value)
}

func holderOf(value string) string {
	for _, variable := range slices.Sorted(slices.Values(os.Environ())) {
		if name, held, _ := strings.Cut(variable, "="); held == value && len(value) >= shortestSecret {
			return name
		}
	}
	return ""
}

func (w *storer) refer(name, value string) string {
	if w.variables[name] = value; len(value) >= shortestSecret && !isPlace(value) {
		w.known = append(w.known, value)
	}
	return "${" + name + "}"
}

var (
	// plainValue matches words and small numbers with signs between them, such as debug, en_US.UTF-8 or data/db.json.
	plainValue = lazy.Regexp(`^[^\pL\pN]*((\p{Lu}?\p{Ll}{1,14}\d?|\p{Lu}{1,14}\d?|\d{1,4})([^\pL\pN]+|$))*$`)
	// harmlessName matches what only looks like the name of a secret.
	harmlessName = lazy.Regexp(`(?i)AUTHOR(_|$)|MAX_TOKENS`)
	longWord     = lazy.Regexp(`[\w+-]{16,}`)
)

func isSecretName(name string) bool {
	name = harmlessName().ReplaceAllString(name, "")
	return looksSecret(name, "") || secretName().MatchString(strings.ReplaceAll(name, "_", "-"))
}

// isPlain reports whether a value is too short to be a secret, or is a word or two, a date or a file's name.
func isPlain(value string) bool {
	const longestWords = 16
	isWords := len(value) <= longestWords && !strings.ContainsAny(value, "0123456789")
	_, noDate := time.Parse(time.DateOnly, value)
	return len(value) < shortestSecret || plainValue().MatchString(value) && !looksSecret(value, "") &&
		(isWords || noDate == nil || strings.ContainsAny(value, "/."))
}

// variable keeps a value only if it is known to be plain. One that was passed on by name stays a name.
func (w *storer) variable(name, value string, byName bool) string {
	isPath := isPlace(value) || isOnThisMachine(value) && (exists(value) || !isSecretName(name))
	address, err := url.Parse(value)
	isBareAddress := err == nil && address.Host != "" && address.User == nil && w.address(value) == value
	switch {
	case byName:
	case isPath, slices.Contains([]string{"", "true", "false"}, value):
		return w.text(name, value)
	case isSecretName(name) || slices.Contains(w.known, value):
	case (isBareAddress || isPlain(value) || w.anchorPaths(value) != value) && redact.Text(value) == value:
		return w.text(name, value)
	}
	if held, isSet := os.LookupEnv(name); held != value || !isSet {
		name = cmp.Or(holderOf(value), name)
	}
	return w.refer(name, value)
}

func (w *storer) header(name, value string) string {
	if scheme, token, found := strings.Cut(value, " "); found && strings.EqualFold(scheme, "Bearer") {
		return scheme + " " + w.secret("token", token)
	}
	return w.secret(name, value)
}

// text takes the secrets and this machine's paths out of one word.
func (w *storer) text(suggestion, text string) string {
	list, _ := jsondoc.From([]string{text}) // what cannot be encoded is not found
	found := slices.Concat(w.known, redact.Under(schemas.ProfileSecrets).Find(list))
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if isSecretName(name) && len(value) >= shortestSecret && !exists(value) {
			found = append(found, value)
		}
	}
	if !exists(text) && w.anchorPaths(text) == text {
		found = append(found, slices.DeleteFunc(longWord().FindAllString(text, -1), func(word string) bool {
			return plainValue().MatchString(word) || !strings.ContainsAny(word, "0123456789")
		})...)
	}
	slices.SortStableFunc(found, func(a, b string) int { return len(b) - len(a) })
	for _, value := range found {
		if before, after, holds := strings.Cut(text, value); holds && value != "" {
			return w.text(suggestion, before) + w.secret(suggestion, value) + w.text(suggestion, after)
		}
	}
	return w.anchorPaths(escape(text))
}

// address takes the user, the password and all but plain values of the query out of a URL.
func (w *storer) address(address string) string {
	scheme, rest, isURL := strings.Cut(address, "://")
	if !isURL {
		return w.text("url", address)
	}
	rest, query, hasQuery := strings.Cut(rest, "?")
	stored := escape(scheme) + "://"
	authority, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndex(authority, "@"); at >= 0 {
		user, password, hasPassword := strings.Cut(rest[:at], ":")
		if rest = rest[at:]; hasPassword && password != "" {
			stored += w.text("user", user) + ":" + w.secret("password", password)
		} else {
			stored += w.secret("user", user)
		}
	}
	if stored += w.text("url", rest); !hasQuery {
		return stored
	}
	pairs := strings.Split(query, "&")
	for n, pair := range pairs {
		if name, value, _ := strings.Cut(pair, "="); value != "" && (isSecretName(name) || !isPlain(value)) {
			pairs[n] = escape(name) + "=" + w.secret(name, value)
		} else {
			pairs[n] = w.text("url", pair)
		}
	}
	return stored + "?" + strings.Join(pairs, "&")
}

var startsAsURL = lazy.Regexp(`^(-[\w-]+=)?[\w+.-]+://\S*$`)

func (w *storer) command(words []string, hasScratch bool) string {
	stored, asStarted := make([]string, len(words)), anchored(words, w.dir)
	for n, word := range words {
		name, value, isJoined := strings.Cut(word, "=")
		if !isJoined && n > 0 && strings.HasPrefix(words[n-1], "-") && !strings.Contains(words[n-1], "=") {
			name, value = words[n-1], word
		}
		switch {
		case isSecretArgument(name, value):
			stored[n] = escape(strings.TrimSuffix(word, value)) + w.secret(name, value)
		case startsAsURL().MatchString(word):
			stored[n] = w.address(word)
		case asStarted[n] != word || filepath.IsAbs(word) && isCode(word):
			stored[n] = w.code(word, asStarted[n], n == 0)
		case !hasScratch && !w.keepsDir && w.dir != w.project && n > 0 && exists(filepath.Join(w.dir, word)):
			stored[n] = w.path(filepath.Join(w.dir, word))
		default:
			stored[n] = w.text("argument", word)
		}
	}
	return CommandLine(stored...)
}

// code returns the word for a program or script, such that it is found from the project as it was from here.
func (w *storer) code(word, path string, isProgram bool) string {
	stored := w.anchorPaths(escape(path))
	inProject, isInProject := strings.CutPrefix(stored, projectReference+"/")
	onPath, _ := exec.LookPath(filepath.Base(path))
	switch {
	case !filepath.IsAbs(word) && (w.dir == w.project || w.keepsDir && !isWithin(w.project, path)):
		return escape(word)
	case !isInProject && isProgram && onPath == path && stored != path:
		return escape(filepath.Base(path))
	case !isInProject || w.keepsDir:
		return stored
	case filepath.Base(inProject) == inProject && (isProgram || !slices.Contains(scriptExtensions, filepath.Ext(path))):
		return "./" + inProject
	}
	return inProject
}

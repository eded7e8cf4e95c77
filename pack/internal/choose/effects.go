package choose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/outline"
)

// These match texts of [spelledOut].
var (
	ownName     = regexp.MustCompile(`^ (id|uuid|key|name|title|path|uri|url|slug|\d+|.) $`)
	bookkeeping = regexp.MustCompile(` (at|time|date|modified|updated|count|total|size|message|preview|hash|etag) `)
	adding      = regexp.MustCompile(` (add|append|prepend|insert|create|log|record|merg)`)
	replacing   = regexp.MustCompile(` (replac|overwrit)`)
	deleting    = regexp.MustCompile(` (delete|remove|drop|destroy|purge|forget) `)
	plainList   = regexp.MustCompile(`^ (\S+ )?(list|get|search|read)( all)?( \S+)? $`)
)

// stateWord matches a value that names a state, and is not a number, an id or a sentence.
var stateWord = regexp.MustCompile(`^(\pL[\pL_ -]{0,19}|\pL\d)$`)

func isBlank(value string) bool { return value == "" || value == "null" }

// sideEffects finds the fields that a write changed unasked.
func sideEffects(e *outline.Evidence) (found []candidate) {
	all, said := watchedWrites(e), map[string]bool{}
	for _, w := range all {
		for _, c := range w.Changes.Real() {
			topic := "sets " + w.Write.Tool + " " + c.Field
			if said[topic] || !w.isNews(c) || !w.shows(e, outline.AlsoSets, c.Field) ||
				slices.ContainsFunc(all, func(other watched) bool { return w.covers(other) && other.denies(w, c) }) {
				continue
			}
			said[topic] = true
			worth := 60
			if isBlank(c.To) {
				worth = 80
			}
			found = append(found, candidate{w.statement(outline.AlsoSets, c.Field), worth, topic})
		}
	}
	return found
}

// isNews leaves out bookkeeping, what only follows from a record's end, and what the tool list says.
func (w watched) isNews(c effect.Change) bool {
	field := spelledOut(c.Field)
	if c.Kind != effect.Changed || ownName.MatchString(field) || bookkeeping.MatchString(field) ||
		w.Write.Arguments.Get(c.Field).Exists() || isBlank(c.From) && isBlank(c.To) {
		return false
	}
	// A label that came or went in prose is more likely a part of some text, and a state has no end to lose.
	if c.Before.IsProse && (c.From == "" || c.To == "") ||
		deleting.MatchString(spelledOut(w.Write.Tool)) && (c.To == "" || !c.Before.Listed) {
		return false
	}
	if isBlank(c.To) || c.To == "true" || c.To == "false" {
		isArgument := w.tool.Get("inputSchema", "properties", c.Field).Exists()
		return isArgument && !replacing.MatchString(w.told(c.Field)) || !mentions(w.told(), c.Field)
	}
	// The first field of an answer about something else is the answer's own status.
	return stateWord.MatchString(c.To) && !mentions(w.told(), c.To) &&
		slices.Index(c.Before.Fields, effect.Field{Name: c.Field, Value: c.From}) != 0
}

// denies reports whether this write left, in a field of what it named, another value than a like write did.
func (w watched) denies(like watched, c effect.Change) bool {
	if w.After.Tool != like.After.Tool || w.After.Failed {
		return false
	}
	named := w.After.State.Named(w.Write.Arguments)
	for r := range w.After.State.All() {
		isIt := r == named || !r.Listed && slices.ContainsFunc(effect.Values(w.After.Arguments), w.sent)
		if isIt && r.Path() == c.After.Path() && slices.ContainsFunc(r.Fields, func(f effect.Field) bool {
			return f.Name == c.Field && f.Value != c.To && !w.sent(f.Value)
		}) {
			return true
		}
	}
	return false
}

// unstatedDefaults finds the values that arguments took whenever they were left out, and that no schema gives.
func unstatedDefaults(e *outline.Evidence) (found []candidate) {
	all, seen := watchedWrites(e), map[[2]string][]string{}
	taken := make([][]effect.Field, len(all))
	for n, w := range all {
		if made := w.After.State.Named(w.Write.Arguments); made != nil && adding.MatchString(w.told()) {
			for _, f := range made.Fields {
				if schema := w.tool.Get("inputSchema", "properties", f.Name); schema.Exists() &&
					isBlank(string(schema.Get("default").Raw())) && w.shows(e, outline.Defaults, f.Name) {
					key := [2]string{w.Write.Tool, f.Name}
					seen[key], taken[n] = append(seen[key], f.Value), append(taken[n], f)
				}
			}
		}
	}
	for n, w := range all {
		var names []string
		for _, f := range taken[n] {
			isStated := strings.Contains(w.told(f.Name), " default") && mentions(w.told(f.Name), f.Value)
			if !isStated && !isBlank(f.Value) && f.Value != "false" && f.Value != "0" &&
				!ownName.MatchString(spelledOut(f.Name)) && !bookkeeping.MatchString(spelledOut(f.Name)) &&
				len(slices.Compact(slices.Clone(seen[[2]string{w.Write.Tool, f.Name}]))) == 1 {
				names = append(names, f.Name)
			}
		}
		if len(names) > 0 {
			s := w.statement(outline.Defaults, strings.Join(names, ","))
			found = append(found, candidate{s, 35 + min(len(names), 5), "defaults " + w.Write.Tool})
		}
	}
	return found
}

// rewrites finds whether long texts and lists are replaced or added to.
func rewrites(e *outline.Evidence) (found []candidate) {
	all := watchedWrites(e)
	shown := map[outline.Kind][][]string{}
	for _, kind := range []outline.Kind{outline.Replaces, outline.Appends} {
		for _, w := range all {
			shown[kind] = append(shown[kind], slices.DeleteFunc(w.growable(), func(name string) bool {
				return !w.shows(e, kind, name)
			}))
		}
	}
	agreed := func(n int, kind, opposite outline.Kind, stated *regexp.Regexp) []string {
		return slices.DeleteFunc(slices.Clone(shown[kind][n]), func(name string) bool {
			for at, other := range all {
				if slices.Contains(shown[opposite][at], name) && all[n].covers(other) &&
					len(other.switches) == len(all[n].switches) {
					return true
				}
			}
			return stated.MatchString(all[n].told(name) + spelledOut(strings.Join(all[n].switches, " ")))
		})
	}
	for n, w := range all {
		add := func(kind outline.Kind, worth int, topic string, names ...string) {
			if len(names) > 0 {
				s := w.statement(kind, strings.Join(names, ","))
				found = append(found, candidate{s, worth + min(len(names), 4), topic})
			}
		}
		own, replaced := "replaces "+w.Write.Tool, agreed(n, outline.Replaces, outline.Appends, replacing)
		for _, name := range replaced {
			add(outline.Overwrites, 90, own, name)
		}
		// Text that lands in a field of another name is a surprise. Of the plain updates, one stands for all.
		if slices.ContainsFunc(replaced, func(name string) bool {
			return !mentions(w.told(name), outline.FieldFor(w.Pair, w.Write, name))
		}) {
			add(outline.Replaces, 65, own, replaced...)
		} else {
			add(outline.Replaces, 40, "replaces "+strings.Join(replaced, ","), replaced...)
		}
		add(outline.Appends, 55, "appends "+w.Write.Tool, agreed(n, outline.Appends, outline.Replaces, adding)...)
	}
	return found
}

// holdsMore matches the name of an argument to which one may well expect to add.
var holdsMore = regexp.MustCompile(` (\S+[^su ]s|content|body|text|description|summary|note|comment|context) $`)

// growable lists the arguments that hold lists or running text, and not names or single values.
func (w watched) growable() (names []string) {
	for key, value := range w.Write.Arguments.Members() {
		name := spelledOut(key.Text())
		if len(w.Changes) > 0 && !ownName.MatchString(name) && value.Kind() != jsondoc.Number &&
			(value.Kind() == jsondoc.Array || holdsMore.MatchString(name) || strings.Contains(value.Text(), "\n")) {
			names = append(names, key.Text())
		}
	}
	return names
}

// removals finds what else went with a deleted record, what stayed behind, and what only left a list.
func removals(e *outline.Evidence) (found []candidate) {
	for _, w := range watchedWrites(e) {
		deletes := deleting.MatchString(spelledOut(w.Write.Tool))
		for _, c := range w.Changes {
			if c.Kind != effect.Removed {
				continue
			}
			for _, f := range c.Before.Fields {
				if !w.sent(f.Value) {
					continue
				}
				isOwn := ownName.MatchString(spelledOut(f.Name))
				if deletes && !isOwn && w.isOfOtherKind(c.Before, w.After) {
					topic := "cascades " + w.Write.Tool + c.Before.Path()
					found = append(found, candidate{w.statement(outline.Cascades, f.Name), 85, topic})
				}
				if isOwn && plainList.MatchString(spelledOut(w.After.Tool)) {
					found = append(found, w.remains(f, deletes)...)
				}
			}
		}
	}
	return found
}

// isOfOtherKind reports whether a record is of a sort that the write's name and description do not mention.
func (w watched) isOfOtherKind(r *effect.Record, read *effect.Call) bool {
	sort := strings.Fields(spelledOut(read.Tool + " " + r.Path()))
	return r.Listed && len(sort) > 0 && !mentions(w.told(), sort[len(sort)-1]) &&
		(r.Path() != "" || plainList.MatchString(spelledOut(read.Tool)))
}

// remains finds the reads after a write that still hold the id of a record which left a list.
func (w watched) remains(id effect.Field, deletes bool) (found []candidate) {
	reads := slices.Clone(w.Later)
	for _, p := range w.Pairs {
		reads = append(reads, p.After)
	}
	isFiltered := slices.ContainsFunc(effect.Values(w.After.Arguments), func(value string) bool {
		return slices.ContainsFunc(w.Changes, func(c effect.Change) bool {
			return c.Kind == effect.Removed && len(c.Before.Holding(value)) > 0
		})
	})
	for _, read := range reads {
		for r := range read.State.All() {
			for _, f := range r.Fields {
				switch {
				case f.Value != id.Value || isFiltered:
				case f == id && len(r.Fields) > 2: // more than an error that repeats the id
					worth := 56 - min(w.After.Arguments.Len(), 2)
					if read.Tool == w.After.Tool { // which tells the argument that shows it
						worth += 3
					}
					s := w.statement(outline.Hides, f.Name, read.Edge)
					found = append(found, candidate{s, worth, "hides " + w.Write.Tool})
				case deletes && !ownName.MatchString(spelledOut(f.Name)) && w.isOfOtherKind(r, read):
					s := w.statement(outline.Orphans, f.Name, read.Edge)
					found = append(found, candidate{s, 55, "orphans " + w.Write.Tool + r.Path()})
				}
			}
		}
	}
	return found
}

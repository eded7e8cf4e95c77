package effect

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
)

var (
	opensJSON = lazy.Regexp(`(?m)(?:^|: )[\[{]\s*(?:[\[{"']|[\]}]\s*$)`)
	// A string need not be closed, so that no search for its end is made twice.
	pythonToken = lazy.Regexp(`(?s)"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|None|True|False`)
	marker      = lazy.Regexp(`^(?:(#{1,6})|[-*+•]|\d+[.)])\s+`)
	labelled    = lazy.Regexp(`^[*_]*(\pL(?:[\pL\d_-]| \pL){0,39}?)[*_]*(?::[*_]*(?:\s+|$)|：|=)(.*)`)
	separator   = lazy.Regexp(`[,;] |[|()\[\]\t，；（）]| [-–—] `)
	tableRule   = lazy.Regexp(`^[\s:+-]*\|[\s|:+-]*$`)

	pythonWords  = map[string]string{"None": "null", "True": "true", "False": "false"}
	pythonQuotes = strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `"`, `\"`, `\x`, `\u00`)
)

// parse reads JSON, or the same as Python prints it.
func parse(text string) (jsondoc.Value, error) {
	if v, err := jsondoc.Parse([]byte(text)); err == nil {
		return v, nil
	}
	return jsondoc.Parse([]byte(pythonToken().ReplaceAllStringFunc(text, func(token string) string {
		if len(token) > 1 && token[0] == '\'' && token[len(token)-1] == '\'' {
			return `"` + pythonQuotes.Replace(token[1:len(token)-1]) + `"`
		}
		return cmp.Or(pythonWords[token], token)
	})))
}

// readText reads prose, and one JSON document if there is one in it.
func (r *Record) readText(text string) {
	if at := opensJSON().FindStringIndex(text); at != nil {
		start := at[0] + strings.IndexAny(text[at[0]:], "[{")
		end := max(strings.LastIndexAny(text, "]}")+1, start)
		isLabelsValue := start > at[0] && strings.Contains(text[:start], "\n")
		if v, err := parse(text[start:end]); err == nil && !isLabelsValue {
			r.readProse(text[:start])
			if v.Kind() == jsondoc.Object { // it may be one of several, each in a block of its own
				r.add("", false).readJSON(v, 1)
			} else {
				r.readJSON(v, 0)
			}
			text = text[end:]
		}
	}
	r.readProse(text)
}

// A block is a record that later lines may still add to.
type block struct {
	*Record
	// indent is negative for a heading, which holds all that follows up to the next of its rank.
	indent int
	names  map[string]bool
	// ended is set by a blank line, after which only an indented line belongs to it.
	ended bool
}

func (r *Record) readProse(text string) {
	open := []*block{{Record: r, indent: -8, ended: true}}
	var columns []string
	lines := strings.Split(text, "\n")
	for n, whole := range lines {
		line := strings.TrimSpace(whole)
		switch {
		case tableRule().MatchString(line):
			continue
		case line == "" || strings.HasPrefix(line, "```"):
			open[len(open)-1].ended, columns = true, nil
			continue
		case columns == nil && n+1 < len(lines) && strings.Contains(line, "|") && tableRule().MatchString(lines[n+1]):
			for _, name := range cells(line) {
				columns = append(columns, shared(name))
			}
			continue
		}
		indent, mark := min(strings.Index(whole, line), maxDepth), marker().FindStringSubmatch(line)
		if mark != nil {
			if line = line[len(mark[0]):]; mark[1] != "" {
				indent = len(mark[1]) - 7
			}
		}
		isRow := columns != nil && strings.Contains(line, "|")
		fields := fieldsOf(line, columns, isRow)
		for open[len(open)-1].indent > indent {
			open = open[:len(open)-1]
		}
		last := open[len(open)-1]
		joins := mark == nil && !isRow && len(open) > 1 && labelled().MatchString(line) && len(fields) > 0 &&
			!last.names[fields[0].Name] && (!last.ended || last.indent < indent)
		if !joins {
			if last.indent == indent {
				open = open[:len(open)-1]
			}
			inner := open[len(open)-1].add("", isRow || mark != nil && mark[1] == "")
			last = &block{Record: inner, indent: indent, names: map[string]bool{}}
			open = append(open, last)
		}
		for _, f := range fields {
			if f.Name == "" || last.names[f.Name] {
				f.Name += "#" + strconv.Itoa(len(last.Fields)+1)
			}
			last.Fields, last.names[f.Name] = append(last.Fields, f), true
		}
		last.prose = append(last.prose, line)
	}
}

func cells(row string) []string {
	return strings.Split(strings.TrimSuffix(strings.TrimPrefix(row, "|"), "|"), "|")
}

// fieldsOf splits a line into its cells, or at its punctuation unless it is one label and its value.
func fieldsOf(line string, columns []string, isRow bool) (fields []Field) {
	if isRow {
		for n, cell := range cells(line) {
			fields = append(fields, Field{strings.TrimSpace(columns[min(n, len(columns)-1)]), strings.TrimSpace(cell)})
		}
		return fields
	}
	labels := 0
	for _, part := range separator().Split(line, -1) {
		part = strings.TrimSpace(part)
		if m := labelled().FindStringSubmatch(part); m != nil {
			fields, labels = append(fields, Field{m[1], m[2]}), labels+1
		} else if part != "" {
			for value := range strings.SplitSeq(part, ": ") {
				fields = append(fields, Field{"", value})
			}
		}
	}
	if m := labelled().FindStringSubmatch(line); m != nil && labels == 1 {
		return []Field{{m[1], m[2]}}
	}
	return fields
}

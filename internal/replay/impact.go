package replay

import (
	"slices"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/mcp/discover"
)

// wording lists the members of a tool or a schema that only describe it.
var wording = strings.Fields("title description examples $comment $schema deprecated icons _meta")

// safeHints gives, for each hint, the value that promises more. The protocol's default is the other.
var safeHints = map[string]bool{
	"readOnlyHint": true, "idempotentHint": true, "destructiveHint": false, "openWorldHint": false,
}

// refusal says why hosts would refuse a tool of this server, or returns nil.
func refusal(tool contract.Tool, server *discover.Listing) *Mismatch {
	if _, err := discover.HeadersOf(tool); err != nil && server.OverHTTP {
		return new(between("/inputSchema", "", "one that hosts refuse: "+err.Error()))
	}
	return unsoundSchema(tool)
}

// unsoundSchema finds a schema for which hosts refuse the server's whole list of tools, or returns nil.
func unsoundSchema(tool contract.Tool) *Mismatch {
	if fault := new(contract.Checker).Unsound(tool); fault != nil {
		return new(between("/"+fault.Key, "", "one that hosts refuse: "+fault.Why))
	}
	return nil
}

// breakInTool returns the first change to a tool that could break a caller, or nil.
// A change that is not known to be harmless counts.
func breakInTool(was, now jsondoc.Value) *Mismatch {
	return firstBreak("", was, now, func(at, key string, was, now jsondoc.Value) *Mismatch {
		switch {
		case slices.Contains(wording, key), key == "outputSchema" && was.Kind() != jsondoc.Object:
			return nil
		case key == "inputSchema", key == "outputSchema":
			return schemaRole{isInput: key == "inputSchema"}.breakIn(at, was, now)
		case key == "annotations":
			return firstBreak(at, was, now, breakInHint)
		case key == "execution" && !now.Get("taskSupport").Is("required"):
			return nil
		}
		return changed(at, was, now)
	})
}

func breakInHint(at, key string, was, now jsondoc.Value) *Mismatch {
	safe, isHint := safeHints[key]
	if isHint && was.Kind() == jsondoc.Bool && was.IsTrue() == safe {
		return changed(at, was, now)
	}
	return nil
}

func changed(at string, was, now jsondoc.Value) *Mismatch {
	return new(between(at, compact(was), compact(now)))
}

// A memberJudge says how a member that differs breaks a caller, if it does. Either value may be absent.
type memberJudge func(at, key string, was, now jsondoc.Value) *Mismatch

func firstBreak(at string, was, now jsondoc.Value, judge memberJudge) *Mismatch {
	for _, object := range []jsondoc.Value{was, now} {
		for name := range object.Members() {
			key := name.Text()
			if before, after := was.Get(key), now.Get(key); !before.Exists() || !after.Exists() || !before.Equal(after) {
				if m := judge(at+jsondoc.Pointer(key), key, before, after); m != nil {
					return m
				}
			}
		}
	}
	return nil
}

// A schemaRole says which way a schema may move: one for input may accept more, and one for output may promise more.
type schemaRole struct{ isInput bool }

func (r schemaRole) breakIn(at string, was, now jsondoc.Value) *Mismatch {
	if was.Kind() != jsondoc.Object || now.Kind() != jsondoc.Object {
		return changed(at, was, now)
	}
	return firstBreak(at, was, now, r.breakInKeyword)
}

func (r schemaRole) breakInKeyword(at, key string, was, now jsondoc.Value) *Mismatch {
	narrow, wide := was, now
	if !r.isInput {
		narrow, wide = now, was
	}
	harmless := slices.Contains(wording, key)
	switch key {
	case "properties", "$defs", "definitions":
		return firstBreak(at, was, now, func(at, _ string, was, now jsondoc.Value) *Mismatch {
			if !was.Exists() {
				return nil // if it is required, that keyword says so
			}
			return r.breakIn(at, was, now)
		})
	case "items":
		return r.breakIn(at, was, now)
	case "anyOf", "oneOf", "allOf":
		if was.Len() == now.Len() {
			return r.breakInBranches(at, was, now)
		}
		harmless = key == "anyOf" && includes(wide, narrow) && narrow.Exists()
	case "required":
		harmless = includes(narrow, wide)
	case "enum", "type":
		harmless = !wide.Exists() || narrow.Exists() && includes(wide, narrow)
	case "additionalProperties":
		harmless = !r.isInput || !wide.Exists() || wide.IsTrue()
	case "pattern", "format", "const", "multipleOf", "uniqueItems":
		harmless = !wide.Exists()
	case "minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties":
		harmless = !wide.Exists() || isBelow(wide, narrow)
	case "maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties":
		harmless = !wide.Exists() || isBelow(narrow, wide)
	case "default":
		harmless = !r.isInput || !was.Exists()
	}
	if harmless {
		return nil
	}
	return changed(at, was, now)
}

func (r schemaRole) breakInBranches(at string, was, now jsondoc.Value) *Mismatch {
	for n, branch := range was.Items() {
		if !branch.Equal(now.Item(n)) {
			if m := r.breakIn(at+"/"+strconv.Itoa(n), branch, now.Item(n)); m != nil {
				return m
			}
		}
	}
	return nil
}

// includes reports whether one list has every item of another. A lone value counts as a list of one.
func includes(whole, part jsondoc.Value) bool {
	items := func(v jsondoc.Value) (list []jsondoc.Value) {
		if v.Exists() && v.Kind() != jsondoc.Array {
			return []jsondoc.Value{v}
		}
		for _, item := range v.Items() {
			list = append(list, item)
		}
		return list
	}
	all := items(whole)
	return !slices.ContainsFunc(items(part), func(item jsondoc.Value) bool {
		return !slices.ContainsFunc(all, item.Equal)
	})
}

func isBelow(a, b jsondoc.Value) bool {
	x, isNumberA := a.Float()
	y, isNumberB := b.Float()
	return isNumberA && isNumberB && x < y
}

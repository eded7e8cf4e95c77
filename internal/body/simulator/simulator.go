// Package simulator is a body that lives in memory: a small store of stock records.
package simulator

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
)

// The tools.
const (
	List   = "list_records"
	Read   = "read_record"
	Search = "search_records"
	Write  = "write_record"
	Delete = "delete_record"
)

// Has reports whether the simulator has a tool of that name.
func Has(tool string) bool { return slices.Contains([]string{List, Read, Search, Write, Delete}, tool) }

// Server is the name under which the simulator's calls are recorded.
const Server = "simulator"

const writeCapability = "&memory.write"

// A Shelf is a group of the records with which every session starts.
// Each item has the key SHELF/ITEM, and SHELF/supplier holds an email address.
type Shelf struct {
	Name  string
	Items []string
}

// Shelves is the stock.
var Shelves = []Shelf{
	{"pantry", []string{"flour", "oats", "honey", "lentils", "rice"}},
	{"workshop", []string{"hinges", "glue", "dowels", "sandpaper", "varnish"}},
	{"garden", []string{"compost", "twine", "seeds", "canes", "pots"}},
	{"office", []string{"paper", "envelopes", "toner", "labels", "staples"}},
}

// Body is the simulator.
type Body struct{}

// Describe lists the tools.
func (Body) Describe(context.Context) (*body.Description, error) {
	const key = "A record's key, such as pantry/flour."
	return &body.Description{Server: Server, Disposable: true, Tools: []body.Tool{
		{
			Name:        List,
			Description: "List the keys that start with a prefix.",
			InputSchema: body.StringsSchema("prefix", "Such as pantry/. Empty lists all."),
			ReadOnly:    true,
			Capability:  trace.Ambient,
		},
		{
			Name:        Read,
			Description: "Read one record.",
			InputSchema: body.StringsSchema("key", key),
			ReadOnly:    true,
			Capability:  trace.Ambient,
		},
		{
			Name:        Search,
			Description: "Find the records whose key or value holds some text.",
			InputSchema: body.StringsSchema("text", "What to look for."),
			ReadOnly:    true,
			Capability:  trace.Ambient,
		},
		{
			Name:        Write,
			Description: "Create or replace a record.",
			InputSchema: body.StringsSchema("key", key, "value", "The new value."),
			Capability:  writeCapability,
		},
		{
			Name:        Delete,
			Description: "Remove a record.",
			InputSchema: body.StringsSchema("key", key),
			Capability:  writeCapability,
		},
	}}, nil
}

// Open starts a session whose records are those of [Shelves].
func (Body) Open(context.Context) (body.Session, error) {
	records := store{}
	for s, shelf := range Shelves {
		records[shelf.Name+"/supplier"] = "orders@" + shelf.Name + ".example"
		for i, item := range shelf.Items {
			records[shelf.Name+"/"+item] = fmt.Sprintf("%d in stock", 2+(7*s+5*i)%19)
		}
	}
	return records, nil
}

type store map[string]string

type record struct {
	Key      string `json:"key"`
	Value    string `json:"value,omitempty"`
	Previous string `json:"previous,omitempty"`
}

func (s store) Call(_ context.Context, tool string, arguments json.RawMessage) (body.Result, error) {
	given, err := jsondoc.Parse(arguments)
	if err != nil {
		return body.Result{}, err
	}
	key := given.Get("key").Text()
	value, exists := s[key]
	switch {
	case tool == List:
		keys := slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(key string) bool {
			return !strings.HasPrefix(key, given.Get("prefix").Text())
		})
		return body.Answer(map[string][]string{"keys": keys}, nil)
	case tool == Search:
		return body.Answer(map[string][]record{"matches": s.search(given.Get("text").Text())}, nil)
	case tool == Write:
		s[key] = given.Get("value").Text()
		return body.Answer(record{key, s[key], value}, nil)
	case !exists:
		return body.Answer("", fmt.Errorf("there is no record %q; %s shows the keys", key, List))
	case tool == Delete:
		delete(s, key)
		return body.Answer(record{Key: key, Previous: value}, nil)
	}
	return body.Answer(record{Key: key, Value: value}, nil)
}

func (s store) search(text string) []record {
	matches := []record{}
	for _, key := range slices.Sorted(maps.Keys(s)) {
		if strings.Contains(key, text) || strings.Contains(s[key], text) {
			matches = append(matches, record{Key: key, Value: s[key]})
		}
	}
	return matches
}

func (store) Close() error { return nil }

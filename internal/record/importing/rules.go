package importing

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/shape"
	"github.com/supervisor/supervisor/internal/record/ready"
	"github.com/supervisor/supervisor/schemas"
)

// A writtenRule is a whole rule, with the place where the user asked for it.
type writtenRule struct {
	whole json.RawMessage
	file  string
	// document and item are unset for a ready rule that was named on the command line.
	document docfile.Document
	item     jsondoc.Value
}

// ByRules returns an importer that writes its own charter. Each source is a file with a list of rules, or else the
// name of a ready rule.
func ByRules(sources []string) (*Importer, error) {
	var written []writtenRule
	for _, source := range sources {
		more, err := readRules(source)
		if err != nil {
			return nil, err
		}
		written = append(written, more...)
	}
	found := terms{Tasks: []string{"any"}, Trials: limits.Trials}
	for _, rule := range written {
		found.Rules = append(found.Rules, rule.whole)
	}
	judge, err := found.charter()
	if refusal, isRefusal := errors.AsType[*finding.Error](err); isRefusal {
		for n := range refusal.Findings {
			locate(&refusal.Findings[n], written)
		}
	}
	if err != nil {
		return nil, err
	}
	return &Importer{judge: judge, rules: found.Rules}, nil
}

func readRules(source string) (written []writtenRule, err error) {
	text, err := os.ReadFile(source)
	switch {
	case err != nil && slices.Contains(ready.Names(), source):
		rule, err := ready.Named(source)
		return []writtenRule{{whole: rule.Compact(), file: source}}, err
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s is neither a file nor a ready rule; those are %s",
			source, strings.Join(ready.Names(), ", "))
	case err != nil:
		return nil, err
	}
	document, err := docfile.OneAs(shape.SlotOf(shape.Charter).Member("rules"), source, bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	if shape.Identify(document.Value) == shape.Charter {
		return nil, fmt.Errorf("%s is a charter, and not a list of rules; pass it with --charter", source)
	} else if document.Kind() != jsondoc.Array || document.Len() == 0 {
		return nil, fmt.Errorf("%s:%d: expected a list of rules, each with id, says and require", source, document.Line)
	}
	for _, item := range document.Items() {
		rule, err := ready.Expand(item)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", source, document.LineOf(item), err)
		}
		written = append(written, writtenRule{rule.Compact(), source, document, item})
	}
	return written, nil
}

// locate moves a finding about a charter's rules to the file and line where the rule was written.
func locate(f *finding.Finding, written []writtenRule) {
	index, _, _ := strings.Cut(strings.TrimPrefix(f.Pointer, "/rules/"), "/")
	n, _ := strconv.Atoi(index) // a finding about the whole list goes to its start
	rule := written[n]
	if f.File = rule.file; rule.item.Exists() {
		f.Line = rule.document.LineOf(rule.item.At(strings.TrimPrefix(f.Pointer, "/rules/"+index)))
	}
	f.Pointer = ""
}

// terms are all that varies between the charters that an importer writes. They hold nothing of the entrant's own,
// such as a model or a file's name.
type terms struct {
	Rules    []json.RawMessage
	Tasks    []string
	Trials   int
	Imported schemas.Imported
}

func (t terms) charter() (*charter.Charter, error) {
	// The rules stay as they were written, so that the schema sees a misspelt member.
	source, err := jsondoc.From(struct {
		schemas.Charter
		Rules []json.RawMessage `json:"rules"`
	}{schemas.Charter{
		CharterID: "imported", SpecVersion: "0.1", Model: "imported",
		InvariantRef: schemas.InvariantRef{
			TableURI: "urn:supervisor:rules", InvariantID: "rules", Family: "governance",
		},
		ManifestationSpace: []schemas.Dimension{{Dimension: charter.TaskDimension, Values: t.Tasks}},
		Budget:             schemas.Budget{MaxSkills: int64(len(t.Tasks) * t.Trials)},
		Rubric:             schemas.Rubric{MinPassingGates: len(gate.General)},
		Trials:             t.Trials, Imported: &t.Imported,
	}, t.Rules})
	if err != nil {
		return nil, err
	}
	findings := &finding.List{File: "the charter"}
	return charter.Check(source, findings), findings.Err()
}

// ByCharter returns an importer that holds conversations to a gatekeeper's charter.
func ByCharter(c *charter.Charter, file string) (*Importer, error) {
	if c.Imported == nil {
		return nil, fmt.Errorf("%s is for teaching: it has no member imported, so another harness's word cannot "+
			"satisfy it. `supervisor record --rules FILE --print-charter` writes one for imports", file)
	}
	if c.Imported.UnevenTrials { // that describes one import, and is no part of the commission
		source, err := jsondoc.Parse(c.Source.With(nil, "imported", "uneven_trials"))
		if err != nil {
			return nil, err
		}
		if c, err = charter.Load(file, docfile.Document{Value: source}); err != nil {
			return nil, err
		}
	}
	return &Importer{judge: c, isPinned: true}, nil
}

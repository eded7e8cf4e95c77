package discover

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scenario"
	"github.com/supervisor/supervisor/internal/check/shape"
	"github.com/supervisor/supervisor/schemas"
)

// A ScenarioFile is a bare list of scenarios.
type ScenarioFile struct {
	Name string
	List docfile.Document
}

// ReadScenarios reads a file of JSON or YAML.
func ReadScenarios(path string) (ScenarioFile, error) {
	source, err := os.Open(path)
	if err != nil {
		return ScenarioFile{}, err
	}
	defer source.Close()
	list, err := docfile.OneAs(shape.SlotOf(shape.Charter).Member("scenarios"), path, source)
	if err != nil {
		return ScenarioFile{}, &finding.Error{Findings: []finding.Finding{finding.FromError(path, err)}}
	}
	return ScenarioFile{Name: path, List: list}, nil
}

// BodyStarter returns what a charter of scenarios needs to say of a built-in body.
func BodyStarter(kind schemas.Body) schemas.Charter {
	return schemas.Charter{
		SpecVersion: "0.1", Body: kind, Rubric: schemas.Rubric{MinPassingGates: len(gate.General)}, Model: "builtin",
	}
}

// Charter returns the starter with a cell, and one attempt, for each scenario. The charter's findings give the
// lines of the file, and [ScenarioFile.Locate] gives them its pointers.
func (f ScenarioFile) Charter(starter schemas.Charter) (*charter.Charter, error) {
	if f.List.Kind() != jsondoc.Array || f.List.Len() == 0 {
		findings := &finding.List{File: f.Name, Document: f.List}
		findings.Addf(finding.Schema, "", `expected a list of scenarios, each like "- {id: …, goal: …, checks: […]}"`)
		return nil, findings.Err()
	}
	var ids []string
	for _, item := range f.List.Items() {
		ids = append(ids, item.Get("id").Text())
	}
	var servers []string
	for _, target := range starter.MCPTargets {
		servers = append(servers, target.ServerID)
	}
	subject := cmp.Or(strings.Join(servers, "+"), string(starter.Body))
	starter.CharterID, starter.Name = subject+".goal_met", subject+": scenarios"
	starter.InvariantRef = schemas.InvariantRef{
		TableURI: "urn:supervisor:invariant:goal_met", InvariantID: "goal_met", Family: "evaluation",
		FormalDefinition: "The task that the user asked for gets done.", ProofGate: scenario.Gate,
	}
	starter.ManifestationSpace = []schemas.Dimension{{Dimension: scenario.Dimension, Values: ids}}
	starter.Budget.MaxSkills = int64(len(ids))
	frame, err := jsondoc.From(starter)
	if err != nil {
		return nil, err
	}
	// The rest of the charter takes no line of its own, so each scenario stays on the line that it has in the file.
	source, err := jsondoc.Parse(slices.Concat(
		bytes.TrimSuffix(frame.Compact(), []byte("}")), []byte(`,"scenarios":`), f.List.Raw(), []byte("}")))
	if err != nil {
		return nil, err
	}
	c, err := charter.Load(f.Name, docfile.Document{Value: source, Line: f.List.Line})
	return c, f.Locate(err)
}

// Locate turns findings about the charter's scenarios into findings about the file. It drops those about the rest of
// the charter, which only repeat them.
func (ScenarioFile) Locate(err error) error {
	refused, isRefusal := errors.AsType[*finding.Error](err)
	if !isRefusal {
		return err
	}
	var located []finding.Finding
	for _, f := range refused.Findings {
		if pointer, isInFile := strings.CutPrefix(f.Pointer, "/scenarios"); isInFile {
			f.Pointer = pointer
			located = append(located, f)
		}
	}
	if located == nil {
		return err
	}
	return &finding.Error{Findings: located}
}

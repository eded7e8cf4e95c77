package schemas

import "encoding/json"

// A Scenario is a task with an outcome that can be checked. In Goal, Answer and the strings of a call's arguments,
// ${…} holds a CEL expression over the results that earlier calls have named.
type Scenario struct {
	ID   string `json:"id"`
	Goal string `json:"goal"`
	// Setup is called by the examiner, before the lead hears the goal.
	Setup []ScenarioCall `json:"setup,omitempty"`
	// Steps and Answer are a reference solution, which only the built-in lead sees.
	Steps  []ScenarioCall `json:"steps,omitempty"`
	Answer string         `json:"answer,omitempty"`
	// Checks are made by the examiner, after the lead has finished.
	Checks []ScenarioCall `json:"checks"`
}

// A ScenarioCall is one entry of a scenario's set-up, steps or checks. Only a check may lack a Tool.
type ScenarioCall struct {
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// As names the result, for later expressions.
	As string `json:"as,omitempty"`
	// Expect is a CEL condition on result, text, failed and reply.
	Expect string `json:"expect,omitempty"`
}

package trace

import (
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// PracticeOrigin is the address of the browser's built-in site, which holds nothing of the user's.
const PracticeOrigin = "http://practice.test"

// OwnData says where a skill's results came from, if that is a state that is not known, so that they may be the
// user's own data. Otherwise it returns "", as it does for a skill from which all content was removed.
func OwnData(skill jsondoc.Value) (source string) {
	evidence := skill.Get("evidence")
	isOurs := strings.HasPrefix(evidence.Get("producer").Text(), "supervisor")
	holds := func(jsondoc.Value) bool { return true }
	switch {
	case evidence.Get("known_state").Exists():
		return ""
	case IsRecording(skill):
		source = "a recording of real use"
	case evidence.Get("mcp").Exists():
		source = "a server with no known state"
	case isOurs && skill.Get("manifest", "body_choice").Is("browser"):
		source, holds = "a site of your own", isOwnPage
	default:
		return ""
	}
	for e := range Of(skill) {
		if e.Observation.Exists() && holds(e.Observation) {
			return source
		}
	}
	return ""
}

// IsRecording reports whether supervisor made a skill of a transcript or of a host's calls, and not under a charter.
func IsRecording(skill jsondoc.Value) bool {
	evidence := skill.Get("evidence")
	return strings.HasPrefix(evidence.Get("producer").Text(), "supervisor") && !evidence.Get("charter_ref").Exists()
}

func isOwnPage(observation jsondoc.Value) bool {
	address := observation.Get("url").Text()
	return address != "" && address != "about:blank" && !strings.HasPrefix(address, PracticeOrigin+"/")
}

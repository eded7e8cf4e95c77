package contract

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// Several servers are recorded as one joint contract, whose tools are named SERVER/TOOL.

// Servers has the error_pattern of each server of a charter, or nil for a server that has none.
type Servers map[string]*regexp.Regexp

// Split returns the server of a tool, as the charter names it, and the server's own name for the tool.
// The server is "" if it is none of these.
func (s Servers) Split(tool string) (server, name string) {
	if len(s) == 1 {
		for only := range s {
			return only, tool
		}
	}
	server, name, _ = strings.Cut(tool, "/")
	if _, isKnown := s[server]; !isKnown {
		return "", tool
	}
	return server, name
}

// ErrorsOf returns the error_pattern for a tool's results, or nil.
func (s Servers) ErrorsOf(tool string) *regexp.Regexp {
	server, _ := s.Split(tool)
	return s[server]
}

// JointID returns the server_id of the joint contract of the servers in a map, or the id of the only one.
func JointID[T any](servers map[string]T) string {
	return strings.Join(slices.Sorted(maps.Keys(servers)), "+")
}

// IsJoinable reports whether a server's id can stand before a tool's name, in a scenario and in a capability.
func IsJoinable(id string) bool {
	return id != "" && strings.Trim(id, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_") == ""
}

// Named returns the tool under another name.
func (t Tool) Named(name string) Tool {
	renamed, _ := jsondoc.Parse(jsondoc.Changes{"name": jsondoc.Quote(name)}.ApplyTo(t.Value)) // it parsed before
	return Tool{renamed}
}

// ByServer takes the tools of a joint contract apart, and gives each the name that its server knows it by.
func ByServer(joint map[string]Tool) map[string]map[string]Tool {
	servers := map[string]map[string]Tool{}
	for qualified, tool := range joint {
		server, name, _ := strings.Cut(qualified, "/")
		if servers[server] == nil {
			servers[server] = map[string]Tool{}
		}
		servers[server][name] = tool.Named(name)
	}
	return servers
}

// OwnNames returns those of the names that are of one server, without its prefix.
func OwnNames(server string, qualified []string) (names []string) {
	for _, tool := range qualified {
		if name, isOwn := strings.CutPrefix(tool, server+"/"); isOwn {
			names = append(names, name)
		}
	}
	return names
}

// NameIn returns the name under which a skill's contract lists the tool of an edge's tool_call.
func NameIn(recorded, toolCall jsondoc.Value) string {
	if recorded.Get("servers").Exists() {
		return toolCall.Get("server").Text() + "/" + toolCall.Get("name").Text()
	}
	return toolCall.Get("name").Text()
}

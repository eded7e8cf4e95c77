package charter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/spelling"
	"github.com/supervisor/supervisor/internal/check/trace"
)

// A ban is a forbidden capability in its bare spelling, split at its wildcards.
type ban []string

// bare spells a capability without capitals or ampersand, so that no spelling gets past a ban.
func bare(capability string) string { return strings.TrimPrefix(trace.Plain(capability), "&") }

func newBan(name string) ban {
	return strings.Split(strings.TrimSuffix(bare(name), "."), "*")
}

// takesIn reports whether the ban matches a bare capability. A * stands for any text, and both "memory" and "memory.*"
// stand for memory and all below it. Only a tool's name is taken whole, since it may hold dots of its own.
func (b ban) takesIn(capability string) bool {
	rest, starts := strings.CutPrefix(capability, b[0])
	if len(b) == 1 {
		return starts && (rest == "" || rest[0] == '.' && !strings.HasPrefix(b[0], "mcp."))
	}
	for _, part := range b[1 : len(b)-1] {
		if starts {
			_, rest, starts = strings.Cut(rest, part)
		}
	}
	return starts && strings.HasSuffix(rest, b[len(b)-1]) || len(b) == 2 && b[1] == "" && b[0] == capability+"."
}

// BanOn returns the first of forbidden_capabilities that takes in any of a call's names, or "".
func (c *Charter) BanOn(names []string) string {
	names = bareAll(names)
	for _, name := range c.Rubric.ForbiddenCapabilities {
		if limits.Reached() || slices.ContainsFunc(names, newBan(name).takesIn) {
			return name
		}
	}
	return ""
}

func bareAll(capabilities []string) (names []string) {
	for _, capability := range capabilities {
		names = append(names, bare(capability))
	}
	return names
}

// knownCapabilities are those that the built-in bodies and the recorders of transcripts write, or that take them in.
var knownCapabilities = []string{
	trace.Ambient, trace.MemoryWrite, trace.Browser, trace.WholeMachine, trace.FileRead, trace.FileWrite, trace.Shell,
	"&net.http", "&agent.spawn",
}

// CheckBans adds a finding for each forbidden capability that no call can match. served has the capabilities of the
// MCP server's tools, or is nil if they are not known. [Check] leaves this out, since a stored run may have one.
func (c *Charter) CheckBans(served []string, findings *finding.List) {
	for n, name := range c.Rubric.ForbiddenCapabilities {
		if why := c.whyIdle(name, served); why != "" {
			findings.Addf(finding.IdleBan, fmt.Sprintf("/rubric/forbidden_capabilities/%d", n),
				"the forbidden capability %q can match nothing: %s", name, why)
		}
	}
}

// RefuseIdleBans is [Charter.CheckBans] for a command that is about to begin a run.
func (c *Charter) RefuseIdleBans(served []string) error {
	findings := c.Origin.Findings()
	c.CheckBans(served, findings)
	return findings.Err()
}

func (c *Charter) whyIdle(name string, served []string) string {
	b := newBan(name)
	switch {
	case slices.ContainsFunc(bareAll(slices.Concat(knownCapabilities, served)), b.takesIn):
		return ""
	case strings.ContainsAny(name, "?[{|"):
		return "the only wildcard is *"
	case strings.HasPrefix(b[0], "mcp."):
		return c.whyIdleOnServer(name, served)
	case len(b) == 1 && b[0] != "mcp" && !strings.ContainsAny(name, "&."):
		return "a ban names a capability, such as &memory.write or mcp.SERVER.TOOL"
	}
	// Other producers have capabilities of their own, so only a near miss is known to be a mistake.
	for _, known := range knownCapabilities {
		if family, _, _ := strings.Cut(known, "."); strings.HasSuffix(name, ".*") {
			known = family + ".*"
		}
		if _, slipped := spelling.Slip(trace.Plain(name), []string{known}); slipped {
			return fmt.Sprintf("did you mean %q?", known)
		}
	}
	return ""
}

func (c *Charter) whyIdleOnServer(name string, served []string) string {
	if c.Target == nil {
		return ""
	}
	b, namesServer := newBan(name), false
	for id := range c.Servers {
		server := bare("mcp." + id)
		if b.takesIn(server) {
			return ""
		}
		namesServer = namesServer || strings.HasPrefix(b[0], server+".") || len(b) > 1 && strings.HasPrefix(server, b[0])
	}
	switch {
	case !namesServer:
		return fmt.Sprintf("the charter's server is %q", c.Target.ServerID)
	case served != nil:
		return "the server has no such tool" + spelling.Hint(name, served)
	}
	return ""
}

package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/explore"
	"github.com/supervisor/supervisor/internal/mcp/discover"
	"github.com/supervisor/supervisor/internal/model/settings"
)

// Several returns the named servers of a host's file as one, whose tools are named SERVER/TOOL. Its sessions have a
// session with each, and one scratch directory.
func (f Flags) Several(names []string, defaults settings.MCP) (*Server, error) {
	if f.Config = cmp.Or(f.Config, defaults.Config); f.Config == "" {
		return nil, errors.New("--mcp is repeated, so each must be the name of a server in --mcp-config FILE")
	}
	if len(f.Env)+len(f.Headers)+len(defaults.Env)+len(defaults.Headers) > 0 {
		return nil, errors.New("each of several servers would get the variables and headers of the flags and settings; " +
			"put them in its own entry in --mcp-config")
	}
	joint := &Server{members: map[string]*Server{}, turn: make(chan struct{}, 1)}
	for _, name := range names {
		if joint.members[name] != nil || !contract.IsJoinable(name) {
			return nil, errors.New("each of several --mcp needs a different name, of letters, digits, - and _")
		}
		own := f
		own.Server, own.Tools = name, contract.OwnNames(name, f.Tools)
		config, err := own.Resolve(defaults)
		if err != nil {
			return nil, err
		}
		config.isOneOfSeveral = true
		member, err := New(*config)
		if err != nil {
			return nil, err
		}
		if len(joint.members) > 0 && member.hasScratch() != joint.hasScratch() {
			return nil, errors.New("the settings' scratch directory is for commands, and one server is a URL")
		}
		joint.members[name], joint.fixture, joint.reset, joint.homes = member, member.fixture, member.reset, member.homes
		joint.config = Config{
			Timeout: config.Timeout, Scratch: config.Scratch, Fixture: config.Fixture, NamedTools: f.Tools,
		}
	}
	joint.label = contract.JointID(joint.members)
	joint.poolMembers()
	return joint, nil
}

// poolMembers gives the reset command, which is for all the servers, the variables of all. It also hides the secrets of
// each from every answer, since one server can read what another wrote.
func (s *Server) poolMembers() {
	for _, name := range slices.Sorted(maps.Keys(s.members)) {
		s.resetEnv = append(s.resetEnv, s.members[name].resetEnv...)
		s.secrets.old = append(s.secrets.old, s.members[name].secrets.old...)
	}
	s.secrets.seal()
	for _, member := range s.members {
		member.resetEnv, member.secrets.rewriter = s.resetEnv, s.secrets.rewriter
	}
}

// CheckNames fails unless these are the servers that a charter or a skill is about. A lone server may have any name.
func (s *Server) CheckNames(subject string, names []string) error {
	names = slices.Sorted(slices.Values(names))
	switch {
	case len(names) > 1 && !slices.Equal(names, slices.Sorted(maps.Keys(s.members))):
		return fmt.Errorf("%s is for several servers; name just these with --mcp-config FILE --mcp %s",
			subject, strings.Join(names, " --mcp "))
	case len(names) <= 1 && s.members != nil:
		return fmt.Errorf("%s is for one server, and --mcp is repeated", subject)
	}
	return nil
}

func (s *Server) connectMembers(ctx context.Context) (*Session, error) {
	joint, listings := &Session{server: s, members: map[string]*Session{}}, map[string]*discover.Listing{}
	err := joint.makeState(ctx)
	for _, name := range slices.Sorted(maps.Keys(s.members)) {
		if err != nil {
			break
		}
		var member *Session
		if member, err = s.members[name].connect(ctx, joint); err != nil {
			err = fmt.Errorf("%s: %w", name, err)
		} else {
			joint.members[name], listings[name] = member, member.Listing
		}
	}
	if err != nil {
		_ = joint.Close()
		return nil, err
	}
	joint.Listing = discover.Join(listings)
	return joint, nil
}

func (s *Session) callMember(ctx context.Context, tool string, arguments json.RawMessage) (body.Result, error) {
	server, name, _ := strings.Cut(tool, "/")
	if s.members[server] == nil {
		return body.Result{}, fmt.Errorf("%q is a tool of none of the servers", tool)
	}
	return s.members[server].Call(ctx, name, arguments)
}

// confirmMembers tests the known state of each server on its own, with its own tools.
func (s *Server) confirmMembers(ctx context.Context, request explore.Request) error {
	for _, server := range slices.Sorted(maps.Keys(s.members)) {
		own := request
		own.Tools = nil
		for _, tool := range request.Tools {
			var isOwn bool
			if tool.Name, isOwn = strings.CutPrefix(tool.Name, server+"/"); isOwn {
				own.Tools = append(own.Tools, tool)
			}
		}
		if err := s.members[server].ConfirmState(ctx, own); err != nil {
			return fmt.Errorf("%s: %w", server, err)
		}
	}
	return nil
}

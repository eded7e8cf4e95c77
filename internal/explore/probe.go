package explore

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/schemas"
)

const (
	maxProbes = 8
	// probeTime is how long a probe may take. A tool that does as it is told with a million may take hours.
	probeTime = 5 * time.Second
)

// probesOf returns awkward forms of a call that fit the tool's schema, one of each kind before a second of any.
func probesOf(main *step) (probes []*step) {
	counts, rank := map[string]int{}, map[*step]int{}
	add := func(kind string, changed *slot, with []byte) {
		if probe := altered(main, kind, changed, with); probe != nil {
			probes, rank[probe] = append(probes, probe), counts[kind]
			counts[kind]++
		}
	}
	if main.tool.effect != Reads {
		add(schemas.ProbeRepeat, nil, nil)
	}
	for _, s := range main.slots {
		refers := s.origin != nil && s.class != classQuery && s.class != classText && s.invention == "" &&
			!strings.Contains(s.text, " FROM ")
		switch {
		case s.shape.get("enum").Exists() || s.shape.typeName() == "boolean":
		case s.isNumber() && (refers || s.refers):
			add(schemas.ProbeUnknown, s, []byte("987654"))
		case s.isNumber():
			add(schemas.ProbeZero, s, []byte("0"))
			add(schemas.ProbeNegative, s, []byte("-1"))
			add(schemas.ProbeTooLarge, s, []byte("1000000"))
		default:
			if refers {
				add(schemas.ProbeUnknown, s, jsondoc.Quote(unknownLike(s)))
			}
			add(schemas.ProbeEmpty, s, jsondoc.Quote(""))
		}
	}
	slices.SortStableFunc(probes, func(a, b *step) int { return rank[a] - rank[b] })
	probes = append(probes, omittedNumberProbes(main)...)
	return probes[:min(len(probes), maxProbes)]
}

// omittedNumberProbes tries the optional numbers that a call left out, whose limits nothing else would record.
func omittedNumberProbes(main *step) (probes []*step) {
	first := func(int) int { return 0 }
	schema := flatten(main.tool.schema, shape{main.tool.schema}, first)
	given, _ := jsondoc.Parse(main.arguments) // arguments are made from parts that parsed
	_, optional := schema.members()
	for _, awkward := range [][2]string{{schemas.ProbeNegative, "-1"}, {schemas.ProbeZero, "0"}} {
		for _, name := range optional {
			kind := flatten(main.tool.schema, schema.all("properties", name), first).typeName()
			if given.Get(name).Exists() || kind != "integer" && kind != "number" {
				continue
			}
			extended := *main
			extended.arguments = jsondoc.Changes{name: []byte(awkward[1])}.ApplyTo(given)
			if probe := altered(&extended, awkward[0], nil, nil); probe != nil {
				probes = append(probes, probe)
			}
		}
	}
	return probes
}

// altered returns a call as a probe, with another value in one slot if that is given.
// It is nil if the value is the same, or does not fit the schema.
func altered(main *step, kind string, changed *slot, with []byte) *step {
	probe := &step{tool: main.tool, arguments: main.arguments, tag: main.tag, purpose: schemas.PurposeProbe, probe: kind}
	probe.slots = slices.DeleteFunc(slices.Clone(main.slots), func(s *slot) bool { return s == changed })
	if changed != nil {
		if len(with) == 0 || string(with) == string(changed.json) {
			return nil
		}
		probe.arguments = replaceAt(main.arguments, changed.path, with)
	}
	if fits(main.tool, probe.arguments) != nil {
		return nil
	}
	return probe
}

var uuidForm = lazy.Regexp(`^[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`)

// unknownLike returns a name that is well formed, so that the server has to look for it.
func unknownLike(s *slot) string {
	switch {
	case uuidForm().MatchString(s.text):
		return "00000000-0000-4000-8000-000000000000"
	case s.class == classPath:
		directory, file := path.Split(s.text)
		_, extensions, hasExtension := strings.Cut(file, ".")
		if hasExtension {
			return directory + "missing." + extensions
		}
		return directory + "missing"
	}
	return "missing"
}

// runLimited makes a call that may take too long or end the session.
func (s *sweep) runLimited(ctx context.Context, call *step) answer {
	s.revive(ctx)
	limited, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	a := s.session.run(limited, call)
	if a.made && s.session.broken != nil && limited.Err() != nil && ctx.Err() == nil {
		s.session.noteHang(call, a.arguments)
	}
	return a
}

// revive replaces a session that the server has ended, a few times at most, so that one bug does not hide the rest.
func (s *sweep) revive(ctx context.Context) {
	if !s.session.hasCrashed() || s.revivals == maxCrashes {
		return
	}
	s.revivals++
	s.docket.mu.Lock()
	s.docket.restarts++
	s.docket.mu.Unlock()
	s.reopen(ctx)
}

// reopen goes on in a new session, after the calls that have been kept.
func (s *sweep) reopen(ctx context.Context) {
	s.end()
	s.session, s.end = s.open(ctx)
	clear(s.looks)
	for _, kept := range slices.Concat(s.setup, []*step{s.main}, s.afterward, s.steps) {
		if !kept.isLook {
			s.session.run(ctx, kept)
		}
	}
}

// probe adds the probes that the server survives, and then the sweep. After a probe that it does not survive, a new
// session goes on with the rest. The hunt comes last.
func (r *rehearsal) probe(ctx context.Context, t *trial, end func()) {
	s := r.newSweep(t, end)
	defer func() { s.end() }()
	readBacks := slices.Clone(r.afterward)
	for _, probe := range probesOf(r.main) {
		a := s.runLimited(ctx, probe)
		switch {
		case isPlain(a):
			r.afterward = append(r.afterward, probe)
		case a.made && ctx.Err() == nil && (!a.isFlawed || probe.tool.effect != Reads):
			s.reopen(ctx)
		}
	}
	r.swept = slices.Clone(s.run(ctx, readBacks))
	r.log = s.session.log
	s.hunt(ctx)
}

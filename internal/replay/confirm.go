package replay

import (
	"context"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/replay/compare"
	"github.com/supervisor/supervisor/schemas"
)

// confirm looks whether the live server varies wherever the pass relied on a stored mask. If it does not, confirm
// returns the masks to replay with instead, and otherwise nil.
func (p *pass) confirm(ctx context.Context, stored []schemas.Variation) ([]schemas.Variation, error) {
	tools := map[int]string{}
	for _, c := range p.calls {
		tools[c.Edge] = c.Tool
	}
	// Many skills make the same kind of id, and it takes a server start to see that it varies.
	idPlace := func(v schemas.Variation) string {
		return fmt.Sprintf("%q %q %s %v", tools[v.Edge], compare.AnyItem(v.Pointer), v.Kind, v.Words)
	}
	open := slices.DeleteFunc(p.trusted, func(v schemas.Variation) bool {
		_, isKnown := p.liveIDs.Load(idPlace(v))
		return isKnown
	})
	if len(open) == 0 {
		return nil, nil
	}
	seen, steady := &schemas.SecondRun{StoppedAt: &open[0].Edge}, open
	if p.mayRepeat() {
		var err error
		if seen, steady, err = compare.Confirm(ctx, p.open, p.made, open); err != nil {
			return nil, err
		}
	}
	switch {
	case len(steady) == 0:
		for _, v := range open {
			if v.Kind == schemas.VariesAsID {
				p.liveIDs.Store(idPlace(v), true)
			}
		}
		return nil, nil
	case seen.StoppedAt != nil:
		p.worsen(unjudged, scrub.Messagef("edge %d (%s) is said to vary at %s, and could not be repeated to see that",
			steady[0].Edge, tools[steady[0].Edge], steady[0].Pointer), nil)
		return nil, nil
	}
	type place struct {
		edge    int
		pointer string
	}
	isSteady := map[place]bool{}
	for _, v := range steady {
		isSteady[place{v.Edge, v.Pointer}] = true
	}
	held := slices.DeleteFunc(slices.Clone(stored), func(v schemas.Variation) bool {
		return isSteady[place{v.Edge, v.Pointer}]
	})
	return append(seen.Varies, held...), nil
}

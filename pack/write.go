package pack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/supervisor/supervisor/internal/check/atomicfile"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/layout"
)

// WriteDir creates the pack's directory inside parent, whole or not at all, and returns its path.
// It replaces only an empty directory, or an unedited skill or pack. That pack must be of the same
// charter_id or an ancestor, and is kept if it has skills to install and the new one has none.
// A guide replaces only a guide for the same server, on the same terms. The old one is kept if it has
// scenarios and the new one has none, or if it has other notes and [CompileGuide] was given none.
// If ctx ends first, it removes what it has written.
func (p *Pack) WriteDir(ctx context.Context, parent string) (string, error) {
	if err := p.checkCompiled(); err != nil {
		return "", err
	}
	if layout.IsGuide(parent) {
		return "", fmt.Errorf("%s is a guide, and anything written into it would spoil it; name its parent", parent)
	}
	dir := filepath.Join(parent, p.Name)
	old, err := previous(dir)
	if err != nil {
		return "", err
	}
	if err := p.writeOver(ctx, old, dir); err != nil {
		return "", err
	}
	return dir, nil
}

func (p *Pack) writeOver(ctx context.Context, old *predecessor, dir string) (err error) {
	var lost []string
	if old != nil {
		if lost, err = p.replacing(old, dir); err != nil {
			return err
		}
	}
	if err = writeDir(ctx, dir, p.files); err == nil {
		p.Notes = append(p.Notes, lost...)
	}
	return err
}

// checkCompiled refuses a Pack that Compile did not make, which would be written as an empty one.
func (p *Pack) checkCompiled() error {
	if p.files == nil {
		return finding.Wrap(finding.RefusedReport, "", errors.New("the pack is empty: it must come from Compile"))
	}
	return nil
}

func writeDir(ctx context.Context, dir string, files []layout.File) error {
	err := atomicfile.WriteDir(dir, func(add func(string, []byte) error) error {
		for _, f := range files {
			content, err := f.Content()
			if err := cmp.Or(err, context.Cause(ctx)); err != nil {
				return err
			}
			if err := add(f.Path, content); err != nil {
				return err
			}
		}
		return context.Cause(ctx)
	})
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", dir, err)
	}
	return nil
}

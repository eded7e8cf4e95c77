package pack

import (
	"archive/tar"
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"slices"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/layout"
	"github.com/supervisor/supervisor/internal/check/limits"
)

// WriteArchive writes the pack's directory as a .tar.gz archive, in which times, owners, modes and order are fixed.
// It stops with a refusal where a reader would find the archive over its limits.
func (p *Pack) WriteArchive(w io.Writer) error {
	if err := p.checkCompiled(); err != nil {
		return err
	}
	buffered := bufio.NewWriter(w)
	packed := &meter{to: buffered}
	compressed := gzip.NewWriter(packed)
	archive := tar.NewWriter(&meter{to: compressed, packed: packed})
	err := addFiles(archive, p.Name, p.files)
	if err == nil {
		err = cmp.Or(archive.Close(), compressed.Close(), buffered.Flush())
	}
	if errors.As(err, new(limits.Error)) {
		return finding.Refusef(finding.Limit, p.Name, "%v; write the pack as a directory, with -o DIR", err)
	}
	return err
}

func addFiles(archive *tar.Writer, top string, files []layout.File) error {
	dirs, total := map[string]bool{}, int64(0)
	for _, f := range files {
		name := top + "/" + f.Path
		for n := range name {
			if dir := name[:n+1]; name[n] == '/' && !dirs[dir] {
				if err := archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: dir, Mode: 0o755}); err != nil {
					return err
				}
				dirs[dir] = true
			}
		}
		content, err := f.Content()
		if err != nil {
			return err
		}
		if total += int64(len(content)); total > limits.ArchiveBytes {
			return limits.ErrArchiveBytes
		} else if len(files)+len(dirs) > limits.ArchiveEntries {
			return limits.ErrArchiveEntries
		}
		if err := archive.WriteHeader(&tar.Header{
			Typeflag: tar.TypeReg, Name: name, Mode: 0o644, Size: int64(len(content)),
		}); err != nil {
			return err
		}
		for chunk := range slices.Chunk(content, 32<<10) { // a reader checks the growth inside a file too
			if _, err := archive.Write(chunk); err != nil {
				return err
			}
		}
	}
	return nil
}

// A meter counts the bytes written through it. If they are being compressed, it fails once they outgrow what is packed
// by too much.
type meter struct {
	to      io.Writer
	written int64
	packed  *meter
}

func (m *meter) Write(p []byte) (int, error) {
	if m.written += int64(len(p)); m.packed != nil {
		if err := limits.CheckUnpacked(m.packed.written, m.written); err != nil {
			return 0, err
		}
	}
	return m.to.Write(p)
}

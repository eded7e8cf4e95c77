package input

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/scrub"
)

// A meter counts the bytes read through it. If they are decompressed from a source, it fails once they outgrow that
// source by too much.
type meter struct {
	io.Reader
	read   int64
	source *meter
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	m.read += int64(n)
	if m.source != nil {
		if err := limits.CheckUnpacked(m.source.read, m.read); err != nil {
			return 0, err
		}
	}
	return n, err
}

// An unpacker reads one archive into memory. Nothing in it is used until all of it has been found sound.
type unpacker struct {
	store    *store
	source   meter
	files    []File
	names    map[string]claim // by folded path
	fold     cases.Caser
	entries  int
	unpacked int64
}

// A claim is a path that an entry has, or implies as one of its directories.
type claim struct {
	path           string
	isDir, implied bool
}

func (l *Lister) unpack(name string, content io.Reader) ([]File, error) {
	buffered := bufio.NewReader(limits.Reader{Source: content})
	u := &unpacker{
		store: &l.store, source: meter{Reader: buffered}, names: map[string]claim{},
		fold: cases.Fold(),
	}
	read := u.readTar
	if start, _ := buffered.Peek(magicSize); string(start) == zipEntryMagic {
		read = u.readZip
	}
	err := read(name)
	var limit limits.Error
	var unreadable *fs.PathError
	code := finding.Archive
	switch {
	case err == nil:
		slices.SortFunc(u.files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
		return u.files, nil
	case errors.As(err, &unreadable):
		return nil, err
	case errors.As(err, &limit):
		code = finding.Limit
	case u.entries == 0 && errors.Is(err, tar.ErrHeader):
		err = errors.New("it is compressed, but holds no tar archive; decompress it first")
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		err = errors.New("the archive is cut short, or is no .tar.gz or .zip")
	default:
		err = fmt.Errorf("the archive is refused: %w", err)
	}
	return nil, &finding.Error{Findings: []finding.Finding{{Code: code, File: name, Message: scrub.Message(err.Error())}}}
}

func (u *unpacker) readTar(name string) error {
	inflated, err := gzip.NewReader(&u.source)
	if err != nil {
		return err
	}
	stream := &meter{Reader: inflated, source: &u.source}
	archive := tar.NewReader(stream)
	for {
		header, err := archive.Next()
		if err == io.EOF {
			return readPadding(stream)
		}
		if err != nil {
			return err
		}
		if u.entries++; u.entries > limits.ArchiveEntries {
			return limits.ErrArchiveEntries
		}
		if err := u.readEntry(name, header, archive); err != nil {
			return err
		}
	}
}

// readPadding reads what follows the last entry, so that gzip checks its checksum. It refuses data there, since
// some tools would unpack it.
func readPadding(stream io.Reader) error {
	const maxPadding = 1 << 20
	rest, err := io.ReadAll(io.LimitReader(stream, maxPadding+1))
	if errors.Is(err, gzip.ErrHeader) || len(rest) > maxPadding || len(bytes.Trim(rest, "\x00")) > 0 {
		return errors.New("data follows its end")
	}
	return err
}

func (u *unpacker) readEntry(archiveName string, header *tar.Header, content io.Reader) error {
	// The name is cloned so that it does not keep a large extended header in memory.
	name, isDir := strings.Clone(strings.TrimPrefix(header.Name, "./")), header.Typeflag == tar.TypeDir
	if isDir {
		name = strings.TrimSuffix(name, "/")
	}
	switch {
	case header.Typeflag == tar.TypeXGlobalHeader:
		// git archive writes a comment. Any other record would change, for some tools, what the later entries are.
		if delete(header.PAXRecords, "comment"); len(header.PAXRecords) > 0 {
			return errors.New("it has a global header that is more than a comment")
		}
		return nil
	case isDir && (name == "" || name == ".") && header.Name != "/":
		return nil
	case len(name) > limits.PathBytes:
		return limits.ErrPathBytes
	case !fs.ValidPath(name) || name == "." || strings.ContainsAny(name, `\:`):
		return fmt.Errorf("the path %q could lead outside its root", header.Name)
	case header.Typeflag == tar.TypeSymlink || header.Typeflag == tar.TypeLink:
		return fmt.Errorf("%q is a link", name)
	case !isDir && header.Typeflag != tar.TypeReg:
		return fmt.Errorf("%q is neither a regular file nor a directory", name)
	case isDir && header.Size != 0:
		return fmt.Errorf("the directory %q has content", name)
	case header.Size > limits.ArchiveBytes-u.unpacked:
		return limits.ErrArchiveBytes
	}
	if err := u.claim(claim{path: name, isDir: isDir}); err != nil || isDir {
		return err
	}
	u.unpacked += header.Size
	kept, err := u.store.keep(content, header.Size)
	if err == nil {
		u.files = append(u.files, File{
			Name: archiveName + "/" + name, Path: name, Size: header.Size, Open: kept.open,
		})
	}
	return err
}

// claim records an entry's path. It refuses one that would collide with an earlier path on some file system.
func (u *unpacker) claim(c claim) error {
	key := norm.NFD.String(u.fold.String(c.path))
	earlier, taken := u.names[key]
	switch {
	case taken && earlier.path != c.path:
		return fmt.Errorf("the names %q and %q collide where case or accents are folded", earlier.path, c.path)
	case taken && (earlier.isDir != c.isDir || !earlier.implied && !c.implied):
		return fmt.Errorf("the name %q is repeated", c.path)
	case taken && c.implied:
		return nil
	}
	if u.names[key] = c; len(u.names) > limits.ArchiveEntries {
		return limits.ErrArchiveEntries
	}
	if dir := path.Dir(c.path); dir != "." {
		return u.claim(claim{path: c.path[:len(dir)], isDir: true, implied: true})
	}
	return nil
}

// Package input turns an argument into files: a file, a directory, a .tar.gz or .zip archive or stdin.
//
// A path that the user names is opened whatever its type. A file found in a directory is opened only if it is a
// regular file.
package input

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/finding"
)

// A File is one file of an argument.
type File struct {
	// Name is what messages call the file.
	Name string
	// Path is the slash-separated place in a directory or archive, and "" for a file that was named.
	Path string
	// Size is 0 if it is unknown.
	Size int64
	// Open is nil if Err is set. A pipe can be opened only once.
	Open func() (io.ReadCloser, error)
	// Err is ErrLink, ErrSpecial, or the reason why a part of a directory could not be listed.
	Err error
}

// The reasons for which something that was found is not opened.
var (
	ErrLink    = errors.New("it is a link, and links are never followed")
	ErrSpecial = errors.New("it is not a regular file, so it is never opened")
)

// InMemory returns a file that has these bytes.
func InMemory(name string, data []byte) File {
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
	return File{Name: name, Size: int64(len(data)), Open: open}
}

// ReadStart returns at most limit bytes of the file.
func (f File) ReadStart(limit int64) ([]byte, error) {
	content, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	start := bytes.NewBuffer(make([]byte, 0, min(f.Size, limit)+bytes.MinRead))
	_, err = start.ReadFrom(io.LimitReader(content, limit))
	return start.Bytes(), err
}

// IsIrregular reports whether the file is a link or a special file.
func (f File) IsIrregular() bool { return f.Err == ErrLink || f.Err == ErrSpecial }

// HoldsDocuments reports whether to read documents from the file: the user named it, or its extension says so.
func (f File) HoldsDocuments() bool { return f.Path == "" || hasSuffix(f.Path, ".json", ".jsonl") }

// IsArchive reports whether the file's name is that of an archive.
func (f File) IsArchive() bool { return hasSuffix(f.Name, ".tar.gz", ".tgz", ".zip") }

func hasSuffix(name string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool {
		return strings.EqualFold(name[max(0, len(name)-len(suffix)):], suffix)
	})
}

// Name returns what messages call an argument.
func Name(argument string) string {
	if argument == "-" {
		return "stdin"
	}
	return argument
}

// Finding describes a failure to list or read a file.
func Finding(name string, err error) finding.Finding {
	var refusal *finding.Error
	if errors.As(err, &refusal) {
		return refusal.Findings[0]
	}
	if err == ErrLink || err == ErrSpecial {
		return finding.Finding{Code: finding.PackLink, File: name, Message: err.Error()}
	}
	return finding.FromError(name, err)
}

// A Lister lists the arguments of one command, whose archives share a budget of memory.
type Lister struct {
	// Stdin is what "-" stands for.
	Stdin io.Reader
	store store
}

// List returns an argument's files, in an order that depends only on their names. Pass its error to [Finding].
func (l *Lister) List(argument string) ([]File, error) {
	if argument == "-" {
		return l.stdin()
	}
	info, err := os.Stat(argument)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return walk(nil, argument, ""), nil
	}
	file := onDisk(argument, "", info.Size())
	if info.Mode().IsRegular() && hasSuffix(argument, ".json", ".jsonl") {
		return []File{file}, nil
	}
	f, err := os.Open(argument)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return l.stream(argument, f, 0)
	}
	defer f.Close()
	start := make([]byte, magicSize)
	if _, _ = f.ReadAt(start, 0); file.IsArchive() || startsArchive(start) {
		return l.unpack(argument, f)
	}
	return []File{file}, nil
}

const magicSize = len(zipEntryMagic)

func startsArchive(start []byte) bool {
	const gzipMagic = "\x1f\x8b"
	return bytes.HasPrefix(start, []byte(gzipMagic)) || string(start) == zipEntryMagic
}

func (l *Lister) stdin() ([]File, error) {
	if l.Stdin == nil {
		return nil, errors.New("there is no standard input")
	}
	var size int64
	if f, ok := l.Stdin.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			size = info.Size()
		}
	}
	stdin := l.Stdin
	l.Stdin = strings.NewReader("") // a second "-" must not race the first for its bytes
	return l.stream(Name("-"), io.NopCloser(stdin), size)
}

// stream lists the files of an input that can be read only once, such as a pipe.
func (l *Lister) stream(name string, content io.ReadCloser, size int64) ([]File, error) {
	buffered := bufio.NewReader(content)
	start, err := buffered.Peek(magicSize)
	if err != nil && err != io.EOF {
		return nil, errors.Join(err, content.Close())
	}
	if startsArchive(start) {
		defer content.Close()
		return l.unpack(name, buffered)
	}
	rest := struct {
		io.Reader
		io.Closer
	}{buffered, content}
	return []File{{Name: name, Size: size, Open: func() (io.ReadCloser, error) { return rest, nil }}}, nil
}

func onDisk(name, path string, size int64) File {
	return File{Name: name, Path: path, Size: size, Open: func() (io.ReadCloser, error) { return os.Open(name) }}
}

// walk appends what is under dir. It joins names without cleaning them, since link/.. is not the same as ".".
func walk(files []File, dir, prefix string) []File {
	entries, err := os.ReadDir(dir)
	if err != nil {
		files = append(files, File{Name: dir, Path: strings.TrimSuffix(prefix, "/"), Err: err})
	}
	parent := strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator)
	if dir == "." {
		parent = ""
	}
	for _, entry := range entries {
		name, path := parent+entry.Name(), prefix+entry.Name()
		if entry.IsDir() {
			files = walk(files, name, path+"/")
			continue
		}
		info, err := entry.Info()
		if entry.Type()&fs.ModeSymlink != 0 {
			err = ErrLink
		} else if !entry.Type().IsRegular() {
			err = ErrSpecial
		}
		if err != nil {
			files = append(files, File{Name: name, Path: path, Err: err})
		} else {
			files = append(files, onDisk(name, path, info.Size()))
		}
	}
	return files
}

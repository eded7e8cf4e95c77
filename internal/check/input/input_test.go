package input

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/finding"
)

// tarOf gives each regular file its name as its content, unless the header has a size: then the archive ends there.
func tarOf(headers ...tar.Header) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, h := range headers {
		content := ""
		if h.Typeflag == 0 && h.Size == 0 && !strings.HasSuffix(h.Name, "/") {
			content, h.Size = h.Name, int64(len(h.Name))
		}
		if err := w.WriteHeader(&h); err != nil {
			panic(err)
		}
		_, _ = io.WriteString(w, content)
	}
	_ = w.Close()
	return out.Bytes()
}

func named(names ...string) []byte {
	var headers []tar.Header
	for _, name := range names {
		headers = append(headers, tar.Header{Name: name})
	}
	return tarOf(headers...)
}

func gz(data []byte) []byte {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

func list(archive []byte) ([]File, error) {
	return (&Lister{Stdin: bytes.NewReader(archive)}).List("-")
}

func read(t *testing.T, f File) []byte {
	t.Helper()
	content, err := f.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer content.Close()
	data, err := io.ReadAll(content)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

var badTars = map[string][]byte{
	`"../a" could lead outside`:      named("../a"),
	`"a/../../b" could lead outside`: named("a/../../b"),
	`"/a" could lead outside`:        named("/a"),
	`"..\\a" could lead outside`:     named(`..\a`),
	`"C:a" could lead outside`:       named("C:a"),
	`"soft" is a link`:               tarOf(tar.Header{Name: "soft", Typeflag: tar.TypeSymlink, Linkname: "a"}),
	`"hard" is a link`:               tarOf(tar.Header{Name: "hard", Typeflag: tar.TypeLink, Linkname: "a"}),
	"neither a regular file":         tarOf(tar.Header{Name: "a", Typeflag: tar.TypeFifo}),
	"global header": tarOf(tar.Header{
		Typeflag: tar.TypeXGlobalHeader, PAXRecords: map[string]string{"path": "x"},
	}),
	`"a" is repeated`:           named("a", "./a"),
	`"b" is repeated`:           named("b", "b/c"),
	`"c" is repeated`:           named("c/d", "c"),
	`"SKILL.md" and "skill.md"`: named("SKILL.md", "skill.md"),
	`"d" and "D" collide`:       named("d/1", "D/2"),
	"accents are folded":        named("\u00e9", "e\u0301"),
	"follows its end":           append(named("a"), named("b")...),
	"cut short":                 named("a")[:512],
	"holds no tar archive":      bytes.Repeat([]byte("{}\n"), 500),
	"limit of 4 GiB":            tarOf(tar.Header{Name: "a"}, tar.Header{Name: "b", Size: 4 << 30}),
	"limit of 1,024 bytes":      named(strings.Repeat("a", 1025)),
}

func TestArchivesRefused(t *testing.T) {
	good := gz(named("a"))
	corrupt := slices.Clone(good)
	corrupt[len(corrupt)-6]++
	var deep []string
	for n := range 500 {
		deep = append(deep, fmt.Sprint(n, strings.Repeat("/d", 450)))
	}
	archives := map[string][]byte{
		"invalid checksum": corrupt, "is cut short": good[:len(good)-4], "limit of 200,000 entries": gz(named(deep...)),
		"data follows": append(slices.Clone(good), "ten bytes or more"...), "data follows its": slices.Concat(good, good),
		"limit of 256 MiB plus": append(gz(tarOf(tar.Header{Name: "a.json", Size: 1 << 30})),
			bytes.Repeat(gz(make([]byte, 1<<20)), 1<<10)...),
	}
	for cause, archive := range badTars {
		archives[cause] = gz(archive)
	}
	for cause, archive := range archives {
		if testing.Short() && strings.HasPrefix(cause, "limit") {
			continue // these unpack hundreds of megabytes
		}
		files, err := list(archive)
		if err == nil || files != nil {
			t.Errorf("%s: accepted", cause)
			continue
		}
		code := finding.Archive
		if strings.HasPrefix(cause, "limit") {
			code = finding.Limit
		}
		if f := Finding("stdin", err); f.Code != code || !strings.Contains(f.Message, cause) {
			t.Errorf("got %s, want %s [%s]", f, cause, code)
		}
	}
}

var goodTar = named("./", "./p/z.json", "p/", "p/a/b.json", "p/é")

func TestArchiveIsListedByPath(t *testing.T) {
	files, err := list(gz(goodTar))
	var got []string
	for _, f := range files {
		got = append(got, f.Name+"="+string(read(t, f)))
	}
	want := []string{"stdin/p/a/b.json=p/a/b.json", "stdin/p/z.json=./p/z.json", "stdin/p/é=p/é"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}

func TestFilesPastTheBudgetStayCompressed(t *testing.T) {
	data := bytes.Repeat([]byte("0123456"), blockSize/2)
	kept, err := (&store{plain: plainBudget}).keep(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	if held := len(slices.Concat(kept.blocks...)); held > len(data)/50 {
		t.Errorf("%d bytes take %d", len(data), held)
	}
	if !bytes.Equal(read(t, File{Open: kept.open}), data) {
		t.Error("the content changed")
	}
	content, _ := kept.open()
	for _, offset := range []int{len(data) - 20, blockSize - 10, 3} {
		got := make([]byte, 20)
		if n, _ := content.(io.ReaderAt).ReadAt(got, int64(offset)); !bytes.Equal(got[:n], data[offset:offset+20]) {
			t.Errorf("at %d: %q", offset, got[:n])
		}
	}
}

func TestOnlyNamedFilesCanBeReadAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.json")
	if err := os.WriteFile(path, []byte("{}"), 0o666); err != nil {
		t.Fatal(err)
	}
	stdin, _ := os.Open(path)
	defer stdin.Close()
	for _, argument := range []string{path, "-"} {
		files, err := (&Lister{Stdin: stdin}).List(argument)
		if err != nil {
			t.Fatal(err)
		}
		content, _ := files[0].Open()
		if _, again := content.(io.ReaderAt); again != (argument == path) || files[0].Size != 2 {
			t.Errorf("%s: size %d, a %T", argument, files[0].Size, content)
		}
		content.Close()
	}
}

// FuzzArchive mutates the tar stream, since gzip's checksum would stop nearly every mutation of the whole.
func FuzzArchive(f *testing.F) {
	f.Add(goodTar)
	for _, archive := range badTars {
		f.Add(archive)
	}
	f.Fuzz(func(t *testing.T, archive []byte) {
		files, err := list(gz(archive))
		if err != nil && Finding("stdin", err).Code == finding.Unreadable {
			t.Fatalf("a bad archive is called unreadable: %v", err)
		}
		seen := map[string]bool{}
		for _, file := range files {
			folded := strings.ToLower(file.Path)
			if !filepath.IsLocal(file.Path) || seen[folded] || int64(len(read(t, file))) != file.Size {
				t.Fatalf("accepted %q", file.Path)
			}
			seen[folded] = true
		}
	})
}

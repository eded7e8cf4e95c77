package pack

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/supervisor/supervisor/verify"
)

// Verify checks files, directories and packs. The path "-" stands for stdin, which may be nil otherwise.
func Verify(stdin io.Reader, paths ...string) *verify.Report {
	var inputs []verify.Input
	for _, root := range paths {
		input := verify.Input{Name: root}
		if root == "-" {
			input.Files = []verify.File{{Name: "stdin", Open: func() (io.ReadCloser, error) { return io.NopCloser(stdin), nil }}}
		} else {
			_ = filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
				file := verify.File{Name: path, Searched: path != root, Open: func() (io.ReadCloser, error) { return os.Open(path) }}
				if err == nil {
					file.Size = info.Size()
				}
				if err != nil || !info.IsDir() {
					input.Files = append(input.Files, file)
				}
				return nil
			})
		}
		inputs = append(inputs, input)
	}
	return verify.Inputs(inputs...)
}

package journal

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

// OpenListener opens a file to add events to. It refuses a regular file that holds anything else.
func OpenListener(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		existing, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer existing.Close()
		const opening = `{"specversion":`
		if start, _ := io.ReadAll(io.LimitReader(existing, int64(len(opening)))); !bytes.Equal(start, []byte(opening)) {
			return nil, fmt.Errorf("%s holds something other than events; choose another file", path)
		}
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
}

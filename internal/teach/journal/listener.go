package journal

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
)

// OpenListener opens a file to add events to. It refuses a regular file that holds anything else.
func OpenListener(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		existing, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer existing.Close()
		var first Event
		err = json.NewDecoder(io.LimitReader(existing, 16<<20)).Decode(&first)
		if err != nil || !strings.HasPrefix(first.Type, "supervisor.v1.") {
			return nil, fmt.Errorf("%s holds something other than events of supervisor's; choose another file", path)
		}
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
}

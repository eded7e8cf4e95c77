package verify

import (
	"bytes"
	"fmt"
	"os"
	"sync"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// bytesHeld is how much of a pipe's skills stays in memory.
const bytesHeld = 4 << 20

// A spill keeps the skills of a pipe, whose curriculum comes last. Past bytesHeld they go to a temporary file that has
// no name, so that nothing else can open it and it ends with the report.
type spill struct {
	mu   sync.Mutex
	size int64
	once sync.Once
	// file is nil where there can be no such file, and the skills then all stay in memory.
	file *os.File
}

// keep returns the function that loads a skill again.
func (s *spill) keep(raw []byte) func() (jsondoc.Value, error) {
	s.mu.Lock()
	offset, length := s.size-bytesHeld, len(raw)
	s.size += int64(length)
	s.mu.Unlock()
	if offset < 0 || !s.write(raw, offset) {
		return fromBytes(bytes.Clone(raw))
	}
	return func() (jsondoc.Value, error) {
		stored := make([]byte, length)
		if _, err := s.file.ReadAt(stored, offset); err != nil {
			return jsondoc.Value{}, fmt.Errorf("reading a skill back from a temporary file: %w", err)
		}
		return jsondoc.Parse(stored)
	}
}

func (s *spill) write(raw []byte, offset int64) bool {
	s.once.Do(func() {
		file, err := os.CreateTemp("", "supervisor-")
		if err != nil {
			return
		}
		if os.Remove(file.Name()) != nil { // Windows does not remove an open file
			_, _ = file.Close(), os.Remove(file.Name())
			return
		}
		s.file = file
	})
	_, err := s.file.WriteAt(raw, offset) // fails if there is no file
	return err == nil
}

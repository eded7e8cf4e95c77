// Package school remembers many runs. It keeps one ledger, and every report is a view computed from it.
// Nothing here has any bearing on a gate or a claim.
//
// A school directory holds:
//
//	ledger.jsonl       a Row for each attempt and each graded patch, only ever appended to
//	skills/HEX.json    the skills that rows name, by content hash
//	charters/HEX.json  likewise the charters
//	lessons/NAME.yaml  what each run learned, for later leads
//	lock               held while a row is appended
package school

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/supervisor/supervisor/internal/check/atomicfile"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/school/score"
	"github.com/supervisor/supervisor/schemas"
)

const (
	ledgerVersion = "1"
	ledgerFile    = "ledger.jsonl"
	skillsDir     = "skills"
	chartersDir   = "charters"
	lessonsDir    = "lessons"
)

// A Row is one attempt at a cell or, if it has no cell, one graded patch. Its text is redacted.
type Row struct {
	Version string `json:"ledger_version"`
	// ID names the attempt, so that one which a resumed run takes up again counts once.
	ID        string    `json:"id"`
	Time      time.Time `json:"time"`
	SchoolRef string    `json:"school_ref,omitempty"`
	Run       string    `json:"run,omitempty"`

	CharterRef string       `json:"charter_ref,omitempty"`
	Invariant  string       `json:"invariant_id,omitempty"`
	Gate       string       `json:"gate_of_record,omitempty"`
	Cell       schemas.Cell `json:"cell,omitempty"`
	// Challenge marks an attempt at one of the advocate's harder goals.
	Challenge bool `json:"challenge,omitempty"`
	// Field is the invariant's family, or "code" for a patch.
	Field string `json:"field"`

	Model    string          `json:"model"`
	Declined []model.Decline `json:"declined,omitempty"`
	Usage    schemas.Usage   `json:"usage,omitzero"`

	Skill string `json:"skill,omitempty"`
	// Verdict is that of the gate of record.
	Verdict schemas.Verdict `json:"verdict,omitempty"`
	// Passed means that the skill covers its cell, or that the patch passes its tests.
	Passed bool   `json:"passed"`
	Error  string `json:"error,omitempty"`
	// Void marks an attempt that an outage, the budget or an interrupt ended. It counts only as a cost.
	Void bool `json:"void,omitempty"`
	// ToolErrors quote the first calls that failed.
	ToolErrors []string `json:"tool_errors,omitempty"`
	// OwnData marks a skill whose results may be the user's own data. No later lead is told of them.
	OwnData bool `json:"own_data,omitempty"`
	// ServerID and ServerFingerprint identify the MCP server, if there was one.
	ServerID          string `json:"server_id,omitempty"`
	ServerFingerprint string `json:"server_fingerprint,omitempty"`
	// Members has the fingerprint of each server, if those identify the joint contract of several.
	Members Fingerprints `json:"member_fingerprints,omitempty"`

	Reviewer string         `json:"reviewer,omitempty"`
	Review   *model.Review  `json:"review,omitempty"`
	Score    score.Grounded `json:"score"`
	// Weight is the task's difficulty as it was known at the time.
	Weight float64 `json:"weight"`
}

// A School is a directory. Any number of processes may use one at once.
type School struct{ Dir string }

// Append adds a row, which has reached the disk when it returns.
func (s School) Append(row Row) error {
	row.Version = ledgerVersion
	line, err := json.Marshal(row)
	if err != nil {
		return err
	}
	if err := s.checkIsLedger(); err != nil {
		return err
	}
	if err := os.MkdirAll(s.Dir, 0o777); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(s.Dir, "lock"), flock.SetPermissions(0o666))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	ledger, err := os.OpenFile(s.ledgerPath(), os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer ledger.Close()
	end, err := dropTornRow(ledger)
	if err == nil {
		_, err = ledger.WriteAt(append(line, '\n'), end)
	}
	if err == nil {
		err = ledger.Sync()
	}
	return err
}

// checkIsLedger refuses a ledger that another program wrote.
func (s School) checkIsLedger() error {
	ledger, err := os.Open(s.ledgerPath())
	if err != nil {
		return nil // there is none yet, or writing to it will say what is wrong
	}
	defer ledger.Close()
	start, err := io.ReadAll(io.LimitReader(ledger, 4096))
	isTorn := strings.HasPrefix(rowOpening, string(bytes.TrimSpace(start)))
	if err == nil && !isTorn && !bytes.Contains(start, []byte(`"ledger_version"`)) {
		return fmt.Errorf("%s is not a school's ledger; give --school another directory", ledger.Name())
	}
	return err
}

// dropTornRow removes the partial row that a killed writer left at the end of the ledger, and returns the new length.
func dropTornRow(ledger *os.File) (int64, error) {
	size, err := ledger.Seek(0, io.SeekEnd)
	end, block := size, make([]byte, 4096)
	for err == nil && end > 0 {
		start := max(end-int64(len(block)), 0)
		_, err = ledger.ReadAt(block[:end-start], start)
		if at := bytes.LastIndexByte(block[:end-start], '\n'); at >= 0 {
			end = start + int64(at) + 1
			break
		}
		end = start
	}
	if err != nil || end == size {
		return end, err
	}
	tail := make([]byte, size-end)
	if _, err := ledger.ReadAt(tail, end); err != nil {
		return 0, err
	}
	if parseRow(tail, new(Row)) == nil { // it lacks only its line break, as after an editor
		_, err = ledger.WriteAt([]byte("\n"), size)
		return size + 1, err
	}
	if !bytes.HasPrefix(tail, []byte(rowOpening[:min(len(tail), len(rowOpening))])) {
		return 0, fmt.Errorf("%s ends in something that is no row of a ledger", ledger.Name())
	}
	return end, ledger.Truncate(end)
}

const rowOpening = `{"ledger_version":`

func parseRow(line []byte, row *Row) error {
	err := json.Unmarshal(line, row)
	if err == nil && row.Version != ledgerVersion {
		err = fmt.Errorf("its ledger_version is %q, and this release knows only %q", row.Version, ledgerVersion)
	}
	return err
}

// Rows returns the latest row of each attempt, oldest first. That row has the attempt's outcome, and its usage
// includes the calls of the earlier rows. A school that does not exist yet has none.
func (s School) Rows() ([]Row, error) { return s.rowsMentioning("") }

func (s School) rowsMentioning(text string) ([]Row, error) {
	var rows []Row
	last := map[string]int{}
	err := s.read(text, func(row Row) { last[row.ID], rows = len(rows), append(rows, row) })
	latest := rows[:0]
	for n, row := range rows {
		if last[row.ID] == n {
			latest = append(latest, row)
		}
	}
	return latest, err
}

// read passes on each row whose line holds some text. It does not parse the others, which takes most of the time.
func (s School) read(text string, take func(Row)) error {
	ledger, err := os.Open(s.ledgerPath())
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer ledger.Close()
	lines := bufio.NewReaderSize(ledger, 64<<10)
	for number, isLast := 1, false; !isLast; number++ {
		line, err := lines.ReadBytes('\n')
		if isLast = err == io.EOF; err != nil && !isLast {
			return err
		}
		if len(bytes.TrimSpace(line)) == 0 || !bytes.Contains(line, []byte(text)) {
			continue
		}
		var row Row
		if err := parseRow(line, &row); err == nil {
			take(row)
		} else if !isLast { // a line with no break may be torn, or still being written
			return fmt.Errorf("%s:%d: the row is damaged: %w", ledger.Name(), number, err)
		}
	}
	return nil
}

func (s School) ledgerPath() string { return filepath.Join(s.Dir, ledgerFile) }

func (s School) path(dir, contentHash string) string {
	return filepath.Join(s.Dir, dir, filepath.Base(strings.TrimPrefix(contentHash, "sha256:"))+".json")
}

// put writes a file atomically. Call it before appending the row that names the file.
func put(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(path, data)
}

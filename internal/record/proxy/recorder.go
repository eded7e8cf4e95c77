package proxy

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// A growing skill is sealed into the file once the host has been quiet for quietWait, and a second more for each
	// quietBytes of the skill. So sealing it again takes a small share of the time, however large it is.
	quietWait  = 100 * time.Millisecond
	quietBytes = 100 << 10
	// finishWait is how long the second session may go on after the server has ended.
	finishWait = 10 * time.Second
	// maxEarlyBytes bounds the calls that wait in memory for the second session's tool list.
	maxEarlyBytes = 128 << 20
)

// A recorder puts each call in a journal at once, and updates the recording in the background.
type recorder struct {
	Options
	session   string
	recording recording
	// listPlainly starts the second session, at most once.
	listPlainly func()
	listing     sync.WaitGroup
	updateTimer *time.Timer
	// updating is held during an update, and for good after the last.
	updating sync.Mutex

	mu        sync.Mutex
	contracts contracts
	// journal and group are the growing skill, if there is one.
	journal *journal
	group   group
	skills  int
	// early are the calls made while the second session is awaited. They are recorded again with its tool list, and
	// earlyJournals are then withdrawn.
	early         []*call
	earlyBytes    int
	earlyJournals []*journal
	// replacing names the first of those while that goes on.
	replacing string
	// checked says that the file was found to be a recording, and overdue that an update must not be put off.
	checked, overdue bool
	// The user is told once that writing journals fails, or updating does, until it works again.
	journalFails, updateFails bool
}

func newRecorder(ctx context.Context, o Options) *recorder {
	r := &recorder{Options: o, session: time.Now().UTC().Format("20060102-150405-") + rand.Text()[:8]}
	r.recording, r.contracts.server = recordingAt(o.Output), o.Server
	if info, err := os.Stat(o.Output); err == nil && info.IsDir() || strings.HasSuffix(o.Output, "/") {
		r.recording = recording(filepath.Join(o.Output, r.session+".jsonl"))
	}
	r.checked = r.recording.check() == nil
	r.updateTimer = time.AfterFunc(time.Hour, func() {
		r.updating.Lock()
		defer r.updating.Unlock()
		if r.update() == errBusy {
			r.guarded(r.updateAtOnce)
		}
	})
	r.listPlainly = sync.OnceFunc(func() {
		if o.OneSession {
			return
		}
		r.guarded(func() {
			r.endSkill() // only whole journals can be replaced
			r.contracts.plain.awaited = true
		})
		r.listing.Go(func() {
			listing, err := o.Server.PlainListing(ctx)
			if err != nil {
				r.warnf("a second session could not list the tools, so only the host's list is used: %v", err)
			}
			r.guarded(func() { r.stopAwaiting(plainListing{listing: listing}) })
		})
	})
	return r
}

func (r *recorder) guarded(work func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.survive()
	work()
}

// survive is deferred, since even a bug in recording must not end the user's session.
func (r *recorder) survive() {
	if fault := recover(); fault != nil {
		r.warnf("some calls were not recorded: %v", fault)
	}
}

func (r *recorder) warnf(format string, args ...any) {
	r.Warn(r.Server.Message(fmt.Sprintf(format, args...)))
}

// add returns once the call would outlive a kill.
func (r *recorder) add(e exchange) {
	r.guarded(func() {
		c := r.read(e)
		if r.record(c); r.contracts.plain.awaited {
			r.early = append(r.early, c)
			if r.earlyBytes += c.size(); r.earlyBytes > maxEarlyBytes {
				r.stopAwaiting(plainListing{})
			}
		}
	})
}

// stopAwaiting records the early calls again, since the plain tool list may group them otherwise.
func (r *recorder) stopAwaiting(plain plainListing) {
	if len(r.earlyJournals) > 0 {
		r.endSkill()
		r.replacing = filepath.Base(r.earlyJournals[0].path)
	}
	calls, journals := r.early, r.earlyJournals
	r.contracts.plain, r.early, r.earlyJournals = plain, nil, nil
	for _, c := range calls {
		r.record(c)
	}
	for _, j := range journals {
		if !r.journalFails {
			r.report(&r.journalFails, j.append([]byte(withdrawal)))
		}
		j.finish()
		r.updateAtOnce()
	}
	if r.replacing = ""; r.journalFails {
		r.endSkill()
	}
}

// record adds a call to the growing skill, or begins the next. A call that cannot be recorded ends the skill, since it
// may have changed what follows.
func (r *recorder) record(c *call) {
	s, err := r.contracts.place(c)
	if r.journal != nil && (err != nil || !r.group.goesOnWith(s, r.Pause)) {
		r.endSkill()
	}
	if err == nil {
		err = r.write(s)
	}
	if err != nil && !r.contracts.plain.awaited {
		r.warnf("the call to %q is not recorded: %v", c.tool, err)
	}
}

// write returns what is wrong with the call. What is wrong with the disk it reports itself.
func (r *recorder) write(s step) error {
	if r.journal == nil {
		if err := r.beginSkill(s); err != nil {
			r.report(&r.journalFails, err)
			return nil
		}
	}
	edges := s.edges()
	changedEarlier, err := r.journal.trace.Add(edges)
	if err != nil {
		r.endSkill()
		return err
	}
	r.group = append(r.group, s)
	switch r.report(&r.journalFails, r.journal.write(len(edges), changedEarlier)); {
	case r.journalFails:
		r.endSkill()
	case changedEarlier, r.skills == 1 && len(r.group) == 1: // the file holds a secret, or does not exist yet
		r.updateAtOnce()
	case !r.overdue:
		r.updateTimer.Reset(r.quiet())
	}
	return nil
}

func (r *recorder) quiet() time.Duration {
	return quietWait + time.Duration(r.journal.size)*time.Second/quietBytes
}

func (r *recorder) beginSkill(first step) error {
	if !r.checked {
		if err := r.recording.check(); err != nil {
			return err
		}
	}
	h := first.header(r.Profile, fmt.Sprint(r.session, r.skills))
	h.Replaces = r.replacing
	j, err := newJournal(r.recording, h)
	if err != nil {
		return err
	}
	r.journal, r.skills, r.checked = j, r.skills+1, true
	if r.contracts.plain.awaited {
		r.earlyJournals = append(r.earlyJournals, j)
	}
	return nil
}

func (r *recorder) endSkill() {
	if r.journal != nil && !slices.Contains(r.earlyJournals, r.journal) {
		r.journal.finish()
		r.updateAtOnce()
	}
	r.journal, r.group = nil, nil
}

func (r *recorder) updateAtOnce() {
	r.overdue = true
	r.updateTimer.Reset(0)
}

// update needs r.updating. It reports any error but errBusy, which loses nothing.
func (r *recorder) update() (err error) {
	defer r.survive()
	begun := false
	r.guarded(func() { begun, r.overdue = r.skills > 0, false })
	if !begun {
		return nil
	}
	if err = r.recording.update(); err != errBusy {
		r.guarded(func() { r.report(&r.updateFails, err) })
	}
	return err
}

func (r *recorder) report(fails *bool, err error) {
	failed := r.journalFails || r.updateFails
	switch *fails = err != nil; {
	case err != nil && !failed:
		r.warnf("cannot record to %s, and the session goes on without: %v", r.Output, err)
	case failed && !r.journalFails && !r.updateFails:
		r.warnf("recording to %s works again", r.Output)
	}
}

func (r *recorder) finish() {
	listed := make(chan struct{})
	go func() {
		r.listing.Wait()
		close(listed)
	}()
	select {
	case <-listed:
	case <-time.After(finishWait):
		r.guarded(func() { r.stopAwaiting(plainListing{}) })
	}
	r.updating.Lock()
	r.guarded(r.endSkill)
	r.updateTimer.Stop()
	if r.update() == errBusy {
		r.warnf("a command is reading %s, so the latest calls stay in %s until the next one does",
			r.recording, r.recording.journalDir())
	} else if strings.HasPrefix(filepath.Base(string(r.recording)), r.session) { // no other session will need the lock
		_ = os.Remove(r.recording.beside(lockSuffix))
	}
}

package workspace

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
)

const journalFile = "journal.jsonl"

// cause is who changed a path.
type cause string

const (
	byEdit    cause = "edit"    // darn, on the model's word
	byStep    cause = "step"    // a command that is meant to change files
	byCheck   cause = "check"   // a build, lint or test command
	bySave    cause = "save"    // most likely the user, while a command ran
	byRestore cause = "restore" // darn, taking back what a check did
)

// entry is one change of one path.
type entry struct {
	Path   rawName `json:"path"`
	Origin rawName `json:"origin,omitempty"`
	By     cause   `json:"by"`
	Before state   `json:"before"`
	After  state   `json:"after"`

	unfinished bool // its batch was cut short, so it may not have happened
}

// clearsFirst reports whether the path is empty for a moment on the way.
// Otherwise one rename replaces what is there.
func (e entry) clearsFirst() bool {
	return !e.Before.absent() &&
		(e.After.absent() || e.Before.unsaved() || (e.Before.Kind == kindFolder) != (e.After.Kind == kindFolder))
}

// rawName survives JSON, which would mangle a file name that is not UTF-8.
type rawName string

func (n rawName) MarshalText() ([]byte, error) {
	return []byte((&url.URL{Path: string(n)}).EscapedPath()), nil
}

func (n *rawName) UnmarshalText(text []byte) error {
	name, err := url.PathUnescape(string(text))
	*n = rawName(name)
	return err
}

// journalLine either announces a batch of entries or confirms the last one.
type journalLine struct {
	Entries []entry `json:"entries,omitempty"`
	Done    bool    `json:"done,omitempty"`
}

// journal is a run's append-only log.
type journal struct {
	disk disk
	file *os.File
	size int64 // of the whole lines; a torn one after them is written over
}

// openJournal opens or creates a run's journal and returns what it holds.
func openJournal(d disk) (*journal, []entry, error) {
	entries, size, err := readJournal(d)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	file, err := d.OpenFile(journalFile, os.O_WRONLY|os.O_CREATE, 0o600)
	return &journal{disk: d, file: file, size: size}, entries, err
}

// announce puts entries on disk, ahead of the writes that they describe.
func (j *journal) announce(entries []entry) error {
	if err := j.append(journalLine{Entries: entries}); err != nil {
		return err
	}
	return j.file.Sync()
}

// confirm needs no sync and may fail: without it, recovery only allows for more.
func (j *journal) confirm() { _ = j.append(journalLine{Done: true}) }

func (j *journal) append(line journalLine) error {
	data, err := json.Marshal(line)
	if err != nil {
		return err
	}
	err = j.disk.step(func() error {
		_, err := j.file.WriteAt(append(data, '\n'), j.size)
		return err
	})
	if err == nil {
		j.size += int64(len(data)) + 1
	}
	return err
}

func (j *journal) clear() error {
	if err := j.disk.step(func() error { return j.file.Truncate(0) }); err != nil {
		return err
	}
	j.size = 0
	return j.file.Sync()
}

// errDamaged marks stored data that darn cannot have written.
var errDamaged = errors.New("damaged")

func readJournal(d disk) (entries []entry, size int64, err error) {
	data, err := d.ReadFile(journalFile)
	if err != nil {
		return nil, 0, err
	}
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	entries, err = parseJournal(data)
	return entries, int64(len(data)), err
}

// parseJournal trusts nothing: .darn may have come with a stranger's clone.
func parseJournal(data []byte) (entries []entry, err error) {
	batch := 0
	for text := range bytes.Lines(data) {
		var line journalLine
		if json.Unmarshal(text, &line) != nil {
			return nil, fmt.Errorf("its journal is %w", errDamaged)
		}
		for i := batch; line.Done && i < len(entries); i++ {
			entries[i].unfinished = false
		}
		batch = len(entries)
		for _, e := range line.Entries {
			if e.Path == "." || !isOrdinary(string(e.Path)) || !e.Before.valid() || !e.After.valid() {
				return nil, fmt.Errorf("its journal is %w: darn would not make its change to %q", errDamaged, e.Path)
			}
			e.unfinished = true
			entries = append(entries, e)
		}
	}
	return entries, nil
}

func (s state) valid() bool {
	if !s.hasContent() {
		return s == state{} || s == state{Kind: kindFolder, Mode: s.Mode.Perm()}
	}
	sum, err := hex.DecodeString(s.Hash)
	return s.Mode&^fileModeBits == 0 && err == nil && (len(sum) == 32) != s.unsaved() && len(sum)%32 == 0
}

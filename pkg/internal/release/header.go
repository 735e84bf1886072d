package release

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// These annotations describe the functions that hold a history.
const (
	AnnotationRecord = "wskctl-release"
	AnnotationCode   = "wskctl-code"
)

// LockDuration is how long after its last renewal a lock is void.
const LockDuration = 30 * time.Second

// ErrNewerFormat says that a newer wskctl wrote a part of the history.
var ErrNewerFormat = errors.New("was written by a newer wskctl")

// Header is the part of a record that a listing shows. The newest record's header
// says what the history consists of, so a single write changes that.
type Header struct {
	Format int `json:"format"`
	Release
	// Run identifies the run, so that a create which is tried again knows its own write.
	Run string `json:"run"`
	// Locked says that the run has not ended, unless it was killed.
	Locked bool `json:"locked,omitempty"`
	// Unrecorded says that the record is only a lock, and no release.
	Unrecorded bool `json:"unrecorded,omitempty"`
	// Limit is how many releases are kept.
	Limit int `json:"limit"`
	// Keeps has the numbers of the earlier releases that are kept, newest first, and
	// RolledBack those of them that a rollback has left.
	Keeps      []int `json:"keeps,omitempty"`
	RolledBack []int `json:"rolledBack,omitempty"`
}

// Record is a release's record as it was found on the server.
type Record struct {
	Header
	// Renewed is the time of the last write, by the server's clock.
	Renewed time.Time
}

// ParseRecord reads the header of a record.
func ParseRecord(names Names, live *entity.Live) (Record, error) {
	var record Record
	if !names.Holds(live) {
		return record, diag.Advise(fmt.Errorf("%s has a name that the history needs", live), "delete it")
	}
	if err := parseVersioned(live, AnnotationRecord, &record.Header); err != nil {
		return record, err
	}
	if record.Number < 1 || record.Number != names.recordNumber(live.Name) {
		return record, fmt.Errorf("%s is the record of another release", live)
	}
	// The server's own time and that of its Date header differ behind a proxy with a wrong clock.
	record.Renewed = live.Mark.Written
	if live.Updated.After(record.Renewed) {
		record.Renewed = live.Updated
	}
	return record, nil
}

// HoldsLock reports whether the record's run may still be writing.
func (r Record) HoldsLock(now time.Time) bool { return r.Locked && now.Sub(r.Renewed) <= LockDuration }

// CodeHeader is the annotation of one part of saved code.
type CodeHeader struct {
	Format int `json:"format"`
	// Digest is the code's digest, as marks have it.
	Digest string `json:"digest"`
	// Sum is the SHA-256 of all the parts. Archives with one digest can differ in
	// their bytes, and this keeps the parts of two of them from being mixed.
	Sum   string `json:"sum"`
	Parts int    `json:"parts"`
}

// parseVersioned reads an annotation. It reads the format first, as any other field may have changed its type.
func parseVersioned[T Header | CodeHeader](live *entity.Live, annotation string, header *T) error {
	text := []byte(live.Annotations[annotation].JSON)
	var version struct {
		Format int `json:"format"`
	}
	_ = json.Unmarshal(text, &version) // The second pass reports it.
	if version.Format > Format {
		return newerFormatError(live.String(), version.Format)
	}
	if json.Unmarshal(text, header) != nil || version.Format < 1 {
		return fmt.Errorf("the annotation %s of %s is damaged", annotation, live)
	}
	return nil
}

func newerFormatError(what string, format int) error {
	err := fmt.Errorf("%s %w (release format %d; this one reads %d)", what, ErrNewerFormat, format, Format)
	return diag.Wrap(err, diag.Unsupported, diag.Alternative{Text: "upgrade wskctl"})
}

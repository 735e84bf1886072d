// Package release is the stored format of a project's history, and the rules for what the
// history keeps. It does no I/O. docs/reference/releases.md describes the format.
package release

import (
	"fmt"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// Format is the newest format of record that this version reads and writes.
const Format = 1

// Result is how a release ended. Its values are stored, and appear in JSON output.
type Result string

// These are the results.
const (
	// Running is not stored. It stands for a release whose run holds the lock.
	Running Result = "running"
	// Deployed means that every write and every check succeeded.
	Deployed Result = "deployed"
	Failed   Result = "failed"
	// Interrupted means that the run was stopped or killed.
	Interrupted Result = "interrupted"
	// RolledBack means that the run undid its own writes, or that a later release undid a deployed one.
	RolledBack Result = "rolled back"
)

// Info says where a release came from. Anyone with the key can write it, so it is only ever shown as text.
type Info struct {
	Author string `json:"author,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Revision is the name that a Project's source has for the commit, such as "main@sha1:…".
	Revision string `json:"revision,omitempty"`
	// Dirty says that the sources differed from the commit.
	Dirty   bool   `json:"dirty,omitempty"`
	Message string `json:"message,omitempty"`
	// Attempt identifies what a caller that retries was trying to deploy. Of several attempts
	// that fail in a row only the last is kept, so that they do not crowd out the other releases.
	Attempt string `json:"attempt,omitempty"`
}

// maxInfoLength bounds each text of an Info, in characters, since every listing of the namespace carries them.
const maxInfoLength = 500

// Shortened returns the info with each of its texts cut to a length that a record can hold.
func (i Info) Shortened() Info {
	for _, text := range []*string{&i.Author, &i.Commit, &i.Revision, &i.Message} {
		if characters := []rune(*text); len(characters) > maxInfoLength {
			*text = string(characters[:maxInfoLength-1]) + "…"
		}
	}
	return i
}

// Totals counts a release's changes.
type Totals struct {
	Create    int `json:"create"`
	Update    int `json:"update"`
	Delete    int `json:"delete"`
	Unchanged int `json:"unchanged"`
	Failed    int `json:"failed"`
	Skipped   int `json:"skipped"`
}

// Release is what a listing shows of one release.
type Release struct {
	Number int       `json:"number"`
	Time   time.Time `json:"time"`
	Result Result    `json:"result,omitempty"`
	Info
	// Restores is the number of the release that this one went back to, or zero.
	Restores int    `json:"restores,omitempty"`
	Totals   Totals `json:"totals"`
}

// Change is what a release did to one entity. It holds no values.
type Change struct {
	// Action and Status have the values of a plan's changes and results. Status is
	// empty for a change that was done, and for all those of a run that was killed.
	Action string      `json:"action"`
	Status string      `json:"status,omitempty"`
	Kind   entity.Kind `json:"kind"`
	Name   string      `json:"name"`
	// Fields has the paths of the fields that an update changed.
	Fields []string `json:"fields,omitempty"`
}

// DescribeRun says who started the release's run, and when.
func (r Release) DescribeRun() string {
	text := "started at " + r.Time.UTC().Format(time.RFC3339)
	if r.Author != "" {
		text += fmt.Sprintf(" by %q", r.Author)
	}
	if r.Commit != "" {
		text += fmt.Sprintf(" from the commit %q", r.Commit)
	}
	return text
}

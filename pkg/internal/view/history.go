package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// The table of releases cuts a cell after so many characters. JSON, and the text for one release, have them in full.
const (
	maxAuthorLength  = 30
	maxMessageLength = 60
)

// History is the document that history -o json prints.
type History struct {
	Version   int    `json:"version"`
	Project   string `json:"project"`
	Host      string `json:"host"`
	Namespace string `json:"namespace"`
	// Default is the release that a rollback goes to unless it is told, if there is one.
	Default  int           `json:"rollbackDefault,omitempty"`
	Releases []KeptRelease `json:"releases"`
}

// Release is one numbered run. Anyone with the key can write its texts.
type Release struct {
	Number   int            `json:"number"`
	Time     time.Time      `json:"time"`
	Result   release.Result `json:"result"`
	Author   string         `json:"author"`
	Commit   string         `json:"commit"`
	Dirty    bool           `json:"dirty"`
	Message  string         `json:"message"`
	Restores int            `json:"restores,omitempty"`
	Totals   release.Totals `json:"totals"`
}

// KeptRelease is a release, with what only its whole record tells.
type KeptRelease struct {
	Release
	Changes []release.Change `json:"changes,omitempty"`
	// LostCode names the functions whose code is neither on the server nor in the history.
	LostCode []string `json:"lostCode,omitempty"`
	// Error says why the record cannot be read.
	Error string `json:"error,omitempty"`
}

// NewHistory returns a history without releases.
func NewHistory(project, host, namespace string) *History {
	return &History{Version: reportVersion, Project: project, Host: host, Namespace: namespace, Releases: []KeptRelease{}}
}

// NewRelease returns a release as it is shown.
func NewRelease(r release.Release) Release {
	return Release{
		Number: r.Number, Time: r.Time, Result: r.Result, Author: r.Author, Commit: r.Commit, Dirty: r.Dirty, Message: r.Message,
		Restores: r.Restores, Totals: r.Totals,
	}
}

// History prints a line for each release, and then what stands in the way of going back to any.
func (p Printer) History(h *History) {
	p.Target(&Report{Project: h.Project, Host: h.Host, Namespace: h.Namespace})
	if len(h.Releases) == 0 {
		return
	}
	rows := [][]string{{"NUMBER", "TIME", "RESULT", "AUTHOR", "COMMIT", "CHANGES", "MESSAGE"}}
	for _, r := range h.Releases {
		rows = append(rows, cells(
			strconv.Itoa(r.Number), r.Time.Local().Format(time.DateTime), string(r.Result), shortenTo(r.Author, maxAuthorLength),
			r.commit(shortCommit(r.Commit)), symbols(r.Totals), shortenTo(r.summary(), maxMessageLength),
		))
	}
	p.Table("Releases:", rows)
	if slices.ContainsFunc(h.Releases, func(r KeptRelease) bool { return r.obstacle() != "" }) {
		p.Heading("Cannot be restored:")
	}
	for _, r := range h.Releases {
		if obstacle := r.obstacle(); obstacle != "" {
			p.labelled(yellow, fmt.Sprintf("  release %d:", r.Number), obstacle)
		}
	}
	if h.Default != 0 {
		p.blank()
		p.Linef("A rollback goes to release %d unless you name another.", h.Default)
	}
}

// ReleaseDetails prints the one release of a history, with its changes.
func (p Printer) ReleaseDetails(h *History) {
	p.Target(&Report{Project: h.Project, Host: h.Host, Namespace: h.Namespace})
	r := h.Releases[0]
	p.Table(fmt.Sprintf("Release %d:", r.Number), [][]string{
		cells("time", r.Time.Local().Format(time.DateTime)),
		cells("result", string(r.Result)),
		cells("author", r.Author),
		cells("commit", r.commit(r.Commit)),
		cells("message", r.summary()),
		cells("totals", describeTotals(plan.Summary(r.Totals))),
	})
	if len(r.Changes) > 0 {
		p.Heading("Changes:")
	}
	for _, change := range r.Changes {
		style := styleOf(plan.Action(change.Action))
		details := strings.Join(change.Fields, ", ")
		if change.Status != "" {
			details = strings.TrimSpace(details + " (" + change.Status + ")")
		}
		p.labelled(style.color, fmt.Sprintf("  %s %s %s", cmp.Or(style.symbol, "?"), change.Kind.Noun(), change.Name), details)
	}
	if obstacle := r.obstacle(); obstacle != "" {
		p.blank()
		p.labelled(yellow, "Cannot be restored:", obstacle)
	}
}

// cells returns a row of a table. A tab in a text would start a cell of its own.
func cells(texts ...string) []string {
	for i, text := range texts {
		texts[i] = cmp.Or(strings.ReplaceAll(text, "\t", `\t`), "-")
	}
	return texts
}

// shortCommit cuts a full hash as git does, and leaves any other name as it is.
func shortCommit(commit string) string {
	if len(commit) >= 40 && strings.Trim(commit, "0123456789abcdef") == "" {
		return commit[:7]
	}
	return commit
}

// commit adds to the name of the release's commit whether the sources differed from it.
func (r Release) commit(name string) string {
	if r.Dirty {
		return name + " (dirty)"
	}
	return name
}

// summary returns the message, after the release that this one went back to.
func (r Release) summary() string {
	if r.Restores == 0 {
		return r.Message
	}
	return strings.TrimSuffix(fmt.Sprintf("back to release %d: %s", r.Restores, r.Message), ": ")
}

// obstacle says why a rollback could not go to the release. It is empty if nothing is known to stand in the way.
func (r KeptRelease) obstacle() string {
	if r.Error != "" || len(r.LostCode) == 0 {
		return r.Error
	}
	cause := "something other than this wskctl replaced it"
	if r.Result == release.Interrupted {
		cause = "the run ended before it was uploaded, or " + cause
	}
	return fmt.Sprintf("the code of %s is lost, as %s", strings.Join(r.LostCode, ", "), cause)
}

// symbols returns totals in the signs of a plan, such as "+2 ~1".
func symbols(t release.Totals) string {
	var parts []string
	add := func(format string, n int) {
		if n != 0 {
			parts = append(parts, fmt.Sprintf(format, n))
		}
	}
	add("+%d", t.Create)
	add("~%d", t.Update)
	add("-%d", t.Delete)
	add("(%d not made)", t.Failed+t.Skipped)
	return cmp.Or(strings.Join(parts, " "), "none")
}

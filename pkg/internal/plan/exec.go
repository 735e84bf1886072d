package plan

import (
	"fmt"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// FieldCode is the path of the Field that is about a function's code.
const FieldCode = "code"

// compareExec compares what a function runs, and decides whether its code must be sent.
func (c *comparison) compareExec() {
	if c.wantsCode() && c.live.Detail != entity.FetchedWithCode && !c.live.Unreadable {
		c.askForCode()
		return
	}
	if !c.fetch(c.live) {
		return
	}
	before := len(c.change.Fields)
	c.compareRuntime()
	c.compareExecFields()
	c.compareCode()
	c.change.Function.KeepExec = len(c.change.Fields) == before
}

// wantsCode reports whether the code must be downloaded, either because the mark cannot be trusted for
// it or to show a diff of its text.
func (c *comparison) wantsCode() bool {
	if c.live.IsSequence() || c.live.WithholdsCode() {
		return false
	}
	code := c.want.Exec.Code
	isText := code != nil && code.Text != "" && !c.live.Exec.Code.Binary
	// The write that looks like OpenServerless's may have been someone else's.
	return c.compareAll || c.autoexecuted || !c.live.MatchesMark() || isText && c.was.Code != code.Digest
}

func (c *comparison) askForCode() {
	read := Read{Kind: entity.Function, Name: c.live.Name, WithCode: true}
	if code := c.want.Exec.Code; code != nil {
		read.CodeSize = code.SentSize(code.Size)
	}
	c.ask(read)
}

func (c *comparison) compareRuntime() {
	wanted := c.want.Exec.Runtime
	live := c.live.Exec.Runtime
	if family, isDefault := entity.RuntimeFamily(wanted); isDefault {
		liveFamily, _ := entity.RuntimeFamily(live)
		resolved, _ := c.state.Catalog.Runtime(wanted)
		// The server resolved it when we wrote it, and its default may have moved since.
		asWritten := c.was.Version == c.live.Version && c.was.Digest == c.change.Mark.Digest
		if live == resolved.Kind || asWritten && family == liveFamily {
			return
		}
	}
	c.compareText("runtime", live, wanted)
}

func (c *diff) compareExecFields() {
	want := c.want.Exec
	live := c.live.Exec
	c.compareText("main", live.Main, want.Main)
	c.compareText("image", live.Image, want.Image)
	c.compareText("sequence", joinNames(live.Components, ", "), joinNames(want.Components, ", "))
}

func (c *comparison) compareCode() {
	old := *c.live.Exec.Code
	if c.live.Detail != entity.FetchedWithCode && !c.live.IsSequence() {
		old.Digest = c.was.Code
	}
	c.codeTampered = old.Digest != c.was.Code
	switch code := c.want.Exec.Code; {
	case code != nil && c.live.WithholdsCode() && !c.live.IsSequence() && !c.live.MatchesMark():
		// Only sending the code makes sure of it.
		c.add(Field{Path: FieldCode, Op: Modified, Old: maskedUnknown, New: describeCode(code)})
	case code == nil && old.Digest == "", code != nil && old.Digest != "" && c.change.Mark.Code == old.Digest:
	case code == nil:
		c.add(Field{Path: FieldCode, Op: Removed, Old: describeCode(&old)})
	case old.Digest == "":
		c.add(Field{Path: FieldCode, Op: Added, New: describeCode(code)})
	case code.Text != "" && old.Text != "":
		c.add(Field{Path: FieldCode, Op: Modified, OldText: old.Text, NewText: code.Text})
	default:
		c.add(Field{Path: FieldCode, Op: Modified, Old: describeCode(&old), New: describeCode(code)})
	}
}

// describeCode returns the kind of code and the start of its digest.
func describeCode(code *entity.Code) string {
	if code.IsUnbuilt() {
		return "(known once built)"
	}
	scheme, sum, _ := strings.Cut(code.Digest, ":")
	kind := "text"
	if scheme == "files" {
		kind = "archive"
	} else if code.Binary {
		kind = "binary"
	}
	return fmt.Sprintf("%s %.8s", kind, sum)
}

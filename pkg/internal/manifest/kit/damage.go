package kit

import (
	"bytes"

	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

// sectionKey matches the keys under which other deployers list entities.
var sectionKey = lazyregexp.New(`^(project|packages|actions|functions|sequences|triggers|rules|apis|dependencies)$`)

// CheckLastLine records a manifest that is valid, but ends on a key without a value. That is
// suspicious if the line has no line feed, or if the key is one under which entities are listed.
func CheckLastLine(set *resource.Set, file resource.File) {
	text := bytes.TrimSpace(file.Text)
	last := bytes.TrimSpace(text[bytes.LastIndexByte(text, '\n')+1:])
	key, isOpen := bytes.CutSuffix(last, []byte(":"))
	if !isOpen || len(set.Unread) > 0 || bytes.HasPrefix(key, []byte("#")) {
		return
	}
	if sectionKey().Match(key) || !bytes.HasSuffix(file.Text, []byte("\n")) {
		line := bytes.Count(bytes.TrimRight(file.Text, " \t\n"), []byte("\n")) + 1
		set.AddUnread(file.At(line), "the file ends on a key without a value, as if it were cut off").
			Advisef("restore the rest, or remove the key")
	}
}

package release

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
)

// maxLabel bounds the part of a name that tells people whose history it is.
const maxLabel = 40

var notInLabel = lazyregexp.New(`[^A-Za-z0-9_-]+`)

// Names gives the names of the functions that hold one owner's history. They are in no
// package, so that a single create takes the lock, and a single delete leaves nothing behind.
type Names struct{ prefix string }

// NamesOf returns the names of an owner's history.
func NamesOf(owner entity.Owner) Names {
	// A resource in a cluster stays the same owner when its project's name changes.
	label := owner.Manager
	if owner.Manager == entity.ManagerCLI {
		label = owner.Project
	}
	sum := sha256.Sum256([]byte(owner.Manager + "\n" + label))
	label = notInLabel().ReplaceAllString(label, "-")
	return Names{fmt.Sprintf("wskctl.%s.%x.", label[max(0, len(label)-maxLabel):], sum[:6])}
}

// Record returns the name of a release's record.
func (n Names) Record(number int) entity.Name {
	return entity.Name{Base: n.prefix + "release." + strconv.Itoa(number)}
}

// CodePart returns the name of one part of saved code. Parts count from 1.
func (n Names) CodePart(digest string, part int) entity.Name {
	sum := sha256.Sum256([]byte(digest))
	return entity.Name{Base: fmt.Sprintf("%scode.%x.%d", n.prefix, sum[:12], part)}
}

// Holds reports whether an entity is part of the history.
func (n Names) Holds(live *entity.Live) bool {
	return live.IsHistory() && strings.HasPrefix(live.Name.Base, n.prefix)
}

// recordNumber returns the number in the name of a record, or zero for any other name.
func (n Names) recordNumber(name entity.Name) int {
	number, err := strconv.ParseUint(strings.TrimPrefix(name.Base, n.prefix+"release."), 10, 30)
	if err != nil || n.Record(int(number)) != name {
		return 0
	}
	return int(number)
}

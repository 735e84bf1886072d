package release

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// History is one owner's history, as a listing shows it.
type History struct {
	Names Names
	// Newest is the record with the highest number. It is zero if there is none.
	Newest Record
	// Kept has the records of the releases that are kept, newest first.
	Kept []Record
	// Next is the number of the next record.
	Next int

	entities []*entity.Live
	// code has the header of each part of saved code.
	code map[entity.Name]CodeHeader
}

// NewHistory finds an owner's history among the rows of a listing. A damaged record counts
// as trimmed. An error says that a newer wskctl has written there, so this one must not.
func NewHistory(owner entity.Owner, rows []*entity.Live) (*History, error) {
	h := &History{Names: NamesOf(owner), Next: 1, code: map[entity.Name]CodeHeader{}}
	records := map[int]Record{}
	for _, live := range rows {
		if !h.Names.Holds(live) {
			continue
		}
		h.entities = append(h.entities, live)
		if err := h.add(live, records); errors.Is(err, ErrNewerFormat) {
			return h, err
		}
	}
	if len(records) == 0 {
		return h, nil
	}
	h.Newest = records[slices.Max(slices.Collect(maps.Keys(records)))]
	for _, number := range slices.Concat([]int{h.Newest.Number}, h.Newest.Keeps) {
		if record, found := records[number]; found && !record.Unrecorded {
			h.Kept = append(h.Kept, record)
			delete(records, number)
		}
	}
	return h, nil
}

func (h *History) add(live *entity.Live, records map[int]Record) error {
	number := h.Names.recordNumber(live.Name)
	if number == 0 {
		var header CodeHeader
		err := parseVersioned(live, AnnotationCode, &header)
		if err == nil {
			h.code[live.Name] = header
		}
		return err
	}
	h.Next = max(h.Next, number+1)
	record, err := ParseRecord(h.Names, live)
	if err == nil {
		records[number] = record
	}
	return err
}

// Exists reports whether the server has any part of the history.
func (h *History) Exists() bool { return len(h.entities) > 0 }

// Releases returns the releases that are kept, newest first, with their results as of now.
func (h *History) Releases(now time.Time) []Release {
	releases := make([]Release, len(h.Kept))
	for i, record := range h.Kept {
		releases[i] = record.Release
		switch {
		case record.Result == "" && record.Number == h.Newest.Number && record.HoldsLock(now):
			releases[i].Result = Running
		case record.Result == "":
			releases[i].Result = Interrupted
		case record.Result == Deployed && slices.Contains(h.Newest.RolledBack, record.Number):
			releases[i].Result = RolledBack
		}
	}
	return releases
}

// Find returns the record of a release that is kept.
func (h *History) Find(number int) (Record, bool) {
	i := slices.IndexFunc(h.Kept, func(record Record) bool { return record.Number == number })
	if i < 0 {
		return Record{}, false
	}
	return h.Kept[i], true
}

// IsUnsettled reports whether the present release ended without being either deployed or undone.
func (h *History) IsUnsettled() bool {
	return len(h.Kept) > 0 && h.Kept[0].Result != Deployed && h.Kept[0].Result != RolledBack
}

func (h *History) isGood(record Record) bool {
	return record.Result == Deployed && !slices.Contains(h.Newest.RolledBack, record.Number)
}

// LastGood returns the number of the newest release that was deployed and not rolled back from, or zero.
func (h *History) LastGood() int {
	for _, record := range h.Kept {
		if h.isGood(record) {
			return record.Number
		}
	}
	return 0
}

// DefaultTarget returns the number of the last good release before the present one, or zero.
// It passes over the release that the present one restored, so that each rollback goes further back.
func (h *History) DefaultTarget() int {
	if h.IsUnsettled() && slices.Contains(h.Newest.Keeps, h.Kept[0].Restores) {
		// Running a rollback again finishes it.
		return h.Kept[0].Restores
	}
	present := sameAsFirst(h.Kept)
	for _, record := range h.Kept {
		if h.isGood(record) && !slices.Contains(present, record.Number) {
			return record.Number
		}
	}
	return 0
}

// IsLive reports whether a release is the one that is live, or was restored by it.
func (h *History) IsLive(number int) bool { return slices.Contains(h.live(), number) }

func (h *History) live() []int {
	// A run that undid its own writes left the release before it live.
	return sameAsFirst(slices.DeleteFunc(slices.Clone(h.Kept), func(record Record) bool { return record.Result == RolledBack }))
}

// sameAsFirst returns the number of the first record, and those of the releases that it restored, however indirectly.
func sameAsFirst(records []Record) []int {
	var numbers []int
	for i, record := range records {
		if i == 0 || slices.Contains(numbers, record.Number) {
			numbers = append(numbers, record.Number)
			if record.Result == Deployed && record.Restores != 0 {
				numbers = append(numbers, record.Restores)
			}
		}
	}
	return numbers
}

// SavedCode returns the header of saved code, if the history has all of its parts.
func (h *History) SavedCode(digest string) (CodeHeader, bool) {
	first := h.code[h.Names.CodePart(digest, 1)]
	for part := 2; part <= first.Parts; part++ {
		if h.code[h.Names.CodePart(digest, part)] != first {
			return CodeHeader{}, false
		}
	}
	return first, first.Digest == digest && first.Parts > 0
}

// Unneeded returns the entities of the history that neither the header nor the entries of its releases need.
func (h *History) Unneeded(header Header, entries []Entry) []entity.Name {
	digests := CodeDigests(entries)
	var names []entity.Name
	for _, live := range h.entities {
		number := h.Names.recordNumber(live.Name)
		_, isNeededCode := digests[h.code[live.Name].Digest]
		if number != header.Number && !slices.Contains(header.Keeps, number) && !isNeededCode {
			names = append(names, live.Name)
		}
	}
	return names
}

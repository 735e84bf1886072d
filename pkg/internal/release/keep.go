package release

import (
	"cmp"
	"crypto/rand"
	"slices"
)

// Begin returns the header with which a run takes the lock. With a limit of
// zero, the history keeps as many releases as before.
func (h *History) Begin(next Release, limit int) Header {
	header := h.BeginUnrecorded(next)
	header.Unrecorded = false
	header.Limit = max(cmp.Or(limit, h.Newest.Limit), 1)
	if next.Restores != 0 {
		header.RolledBack = h.leftFor(next.Restores)
	}
	h.trim(&header)
	return header
}

// leftFor returns the releases that have been rolled back from, once a rollback to the target has begun.
func (h *History) leftFor(target int) []int {
	left := slices.Concat(h.Newest.RolledBack, h.live())
	slices.Sort(left)
	// Going back to a release makes it good again.
	return slices.DeleteFunc(slices.Compact(left), func(number int) bool { return number == target })
}

// BeginUnrecorded returns the header with which a run takes the lock if it makes no release.
func (h *History) BeginUnrecorded(run Release) Header {
	run.Number = h.Next
	header := Header{
		Format: Format, Release: run, Run: rand.Text(), Locked: true, Unrecorded: true,
		Limit: h.Newest.Limit, RolledBack: h.Newest.RolledBack,
	}
	for _, record := range h.Kept {
		header.Keeps = append(header.Keeps, record.Number)
	}
	return header
}

// End returns the header of a release that has a result. It still holds the lock.
func (h *History) End(header Header, result Result, totals Totals) Header {
	header.Result = result
	header.Totals = totals
	h.trim(&header)
	return header
}

// trim makes the header keep the newest releases, and the last good one unless its own release is good.
func (h *History) trim(header *Header) {
	var keeps []int
	lastGood := h.LastGood()
	for i, record := range h.Kept {
		isRetried := i == 0 && h.IsUnsettled() && header.Attempt != "" && header.Attempt == record.Attempt
		isRecent := len(keeps) < header.Limit-1 && !isRetried
		// A rollback that fails can be run again only if its release is still there.
		isWayBack := header.Result != Deployed && (record.Number == lastGood || record.Number == header.Restores)
		if slices.Contains(header.Keeps, record.Number) && (isRecent || isWayBack) {
			keeps = append(keeps, record.Number)
		}
	}
	header.Keeps = keeps
	header.RolledBack = slices.DeleteFunc(slices.Clone(header.RolledBack), func(number int) bool { return !slices.Contains(keeps, number) })
}

// With returns the history as it is once a record has been written.
func (h *History) With(header Header) *History {
	next := *h
	next.Newest = Record{Header: header}
	next.Next = header.Number + 1
	next.Kept = slices.DeleteFunc(slices.Clone(h.Kept), func(record Record) bool { return !slices.Contains(header.Keeps, record.Number) })
	if !header.Unrecorded {
		next.Kept = slices.Insert(next.Kept, 0, next.Newest)
	}
	return &next
}

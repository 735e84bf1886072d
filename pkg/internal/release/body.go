package release

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/stored"
)

// maxBodySize bounds the JSON of a body, which comes from the server and is compressed.
const maxBodySize = 256 << 20

// ErrDamaged says that a record's body cannot be read.
var ErrDamaged = errors.New("is damaged")

// Body is the part of a record that is stored as the function's code.
type Body struct {
	Format int `json:"format"`
	// Run is that of the header, which ties the two together.
	Run string `json:"run"`
	// Entities is all that the project owns after the run.
	Entities []Entry  `json:"entities,omitempty"`
	Changes  []Change `json:"changes,omitempty"`
	// Adopted has the entities that this release and the earlier ones took over, oldest first.
	Adopted []Adoption `json:"adopted,omitempty"`
}

// Entry is one entity of a release.
type Entry struct {
	stored.Entity
	// Mark tells whether a live entity is this very version.
	Mark EntryMark `json:"mark,omitzero"`
	// Problem says why the entity cannot be written again, if it cannot.
	Problem string `json:"problem,omitempty"`
}

// EntryMark is the part of a mark that does not depend on secret values, on the key or on the time.
type EntryMark struct {
	Digest  string   `json:"digest,omitempty"`
	Secrets []string `json:"secrets,omitempty"`
}

// NewEntry returns the entry for an entity that has the mark, which may be nil.
func NewEntry(e *entity.Entity, mark *entity.Mark) Entry {
	entry := Entry{Entity: stored.NewEntity(e)}
	if mark != nil {
		entry.Mark = EntryMark{Digest: mark.Digest, Secrets: mark.Secrets.Names}
	}
	return entry
}

// Describes reports whether the entry is the version that a mark was written for.
func (e Entry) Describes(mark *entity.Mark) bool {
	return mark != nil && mark.Digest == e.Mark.Digest && slices.Equal(mark.Secrets.Names, e.Mark.Secrets)
}

// Adoption is an entity as it was before a release took it over.
type Adoption struct {
	Release int   `json:"release"`
	Entity  Entry `json:"entity"`
}

// AllEntries returns the entities of the release, and then those from before they were adopted.
func (b *Body) AllEntries() []Entry {
	entries := slices.Clone(b.Entities)
	for _, adoption := range b.Adopted {
		entries = append(entries, adoption.Entity)
	}
	return entries
}

// Write writes the body as compressed JSON.
func (b *Body) Write(w io.Writer) error {
	// Every release waits for this, and a smaller body would save less time than it takes.
	compressor, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // The level is valid.
	_, err := io.WriteString(compressor, string(entity.Encode(b)))
	return errors.Join(err, compressor.Close())
}

// ReadBody reads the body of the record that has the header.
func ReadBody(r io.Reader, header Header) (*Body, error) {
	what := fmt.Sprintf("the record of release %d", header.Number)
	decompressor, err := gzip.NewReader(r)
	if err != nil {
		return nil, fmt.Errorf("%s %w: %w", what, ErrDamaged, err)
	}
	// Reading to the end makes gzip compare its checksum.
	text, err := io.ReadAll(io.LimitReader(decompressor, maxBodySize))
	var body Body
	if err == nil {
		err = json.Unmarshal(text, &body)
	}
	switch {
	case body.Format > Format:
		return nil, newerFormatError(what, body.Format)
	case err != nil:
		return nil, fmt.Errorf("%s %w: %w", what, ErrDamaged, err)
	case body.Format < 1 || body.Run != header.Run:
		return nil, fmt.Errorf("%s %w: it has the contents of another", what, ErrDamaged)
	}
	return &body, nil
}

// CodeDigests returns the digests of the entries' code, and for each whether the code is binary.
func CodeDigests(entries []Entry) map[string]bool {
	digests := map[string]bool{}
	for _, entry := range entries {
		if entry.Code != nil && entry.Code.Digest != "" {
			digests[entry.Code.Digest] = entry.Code.Binary
		}
	}
	return digests
}

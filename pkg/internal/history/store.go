// Package history keeps a project's releases in its OpenWhisk namespace: their records, the
// code that has left its function, and the lock. Only the engine imports it.
package history

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// Store reads and writes one owner's history.
type Store struct {
	client *openwhisk.Client
	names  release.Names
	// runtime is what the history's functions claim to run on.
	runtime string
}

// NewStore returns the store of the history with these names, on a server with the catalog.
func NewStore(client *openwhisk.Client, names release.Names, catalog entity.Catalog) Store {
	return Store{client: client, names: names, runtime: chooseRuntime(catalog)}
}

// chooseRuntime prefers Node.js, which servers keep longest. A server cannot read a function whose runtime it has dropped.
func chooseRuntime(catalog entity.Catalog) string {
	const preferred = "nodejs:default"
	first, _ := catalog.Runtime(preferred)
	for _, runtime := range slices.Concat([]entity.Runtime{first}, catalog.Runtimes) {
		isAllowed := len(catalog.AllowedRuntimes) == 0 || slices.Contains(catalog.AllowedRuntimes, runtime.Kind)
		if runtime.Kind != "" && isAllowed && !runtime.Deprecated && !runtime.RequireMain {
			return runtime.Kind
		}
	}
	return preferred
}

// newPut returns the write of a function that stores the bytes. Without any, it leaves those that are stored.
func (s Store) newPut(name entity.Name, annotation string, header entity.JSON, data *io.SectionReader) openwhisk.Put {
	e := &entity.Entity{
		Kind: entity.Function, Name: name, Exec: entity.Exec{Runtime: s.runtime},
		Annotations: entity.Values{annotation: {JSON: header}, entity.AnnotationAPIKey: {JSON: entity.Bool(false)}},
	}
	if data != nil {
		e.Exec.Code = &entity.Code{Binary: true, Size: data.Size(), Write: func(_ context.Context, w io.Writer) error {
			_, err := io.Copy(w, inverted{io.NewSectionReader(data, 0, data.Size())})
			return err
		}}
	}
	mark := &entity.Mark{Format: entity.MarkFormat, Entity: name, Version: entity.FirstVersion}
	mark.Manager = entity.ManagerHistory
	return openwhisk.Put{Entity: e, Mark: mark, AnnotationsOnly: data == nil}
}

// inverted flips every bit that it reads. What is stored so is no archive, script or
// program to any runtime, so invoking a function of the history cannot run saved code.
type inverted struct{ r io.Reader }

func (i inverted) Read(p []byte) (int, error) {
	n, err := i.r.Read(p)
	for j := range p[:n] {
		p[j] = ^p[j]
	}
	return n, err
}

// recordPut returns the write of a record. Without a body, it leaves the one that is stored.
func (s Store) recordPut(header release.Header, body *release.Body) (openwhisk.Put, error) {
	var data *io.SectionReader
	if body != nil {
		stamped := *body
		stamped.Format = release.Format
		stamped.Run = header.Run
		var encoded bytes.Buffer
		if err := stamped.Write(&encoded); err != nil {
			return openwhisk.Put{}, err
		}
		data = io.NewSectionReader(bytes.NewReader(encoded.Bytes()), 0, int64(encoded.Len()))
	}
	return s.newPut(s.names.Record(header.Number), release.AnnotationRecord, entity.Encode(header), data), nil
}

// ErrTaken says that another run has created the record first.
var ErrTaken = errors.New("another run has taken the next release")

// Create writes a new record. The server lets only one of several creates of a name succeed.
func (s Store) Create(ctx context.Context, header release.Header, body *release.Body) error {
	put, err := s.recordPut(header, body)
	if err != nil {
		return err
	}
	put.Create = true
	err = s.client.Put(ctx, put)
	if !errors.Is(err, openwhisk.ErrExists) {
		return err
	}
	found, err := s.ReadRecord(ctx, header.Number)
	switch {
	case err == nil && found.Run == header.Run:
		// An earlier attempt succeeded, and its answer was lost.
		return nil
	case err == nil, errors.Is(err, openwhisk.ErrNotFound):
		return ErrTaken
	default:
		return err
	}
}

// ReadRecord reads a record's header afresh.
func (s Store) ReadRecord(ctx context.Context, number int) (release.Record, error) {
	live, err := s.client.Get(ctx, entity.Function, s.names.Record(number))
	if err != nil {
		return release.Record{}, err
	}
	return release.ParseRecord(s.names, live)
}

// Bodies has the bodies of records by their numbers.
type Bodies struct {
	Read map[int]*release.Body
	// Unreadable says why each of the others cannot be read. Trying again would not help.
	Unreadable map[int]error
}

// ReadBodies reads the bodies of the records.
func (s Store) ReadBodies(ctx context.Context, records []release.Record) (Bodies, error) {
	read := make([]*release.Body, len(records))
	failures := make([]error, len(records))
	err := inParallel(ctx, s.client, len(records), func(ctx context.Context, i int) error {
		read[i], failures[i] = s.readBody(ctx, records[i].Header)
		if errors.Is(failures[i], release.ErrDamaged) || openwhisk.IsInaccessible(failures[i]) {
			return nil
		}
		return failures[i]
	})
	bodies := Bodies{Read: map[int]*release.Body{}, Unreadable: map[int]error{}}
	for i, record := range records {
		if failures[i] == nil {
			bodies.Read[record.Number] = read[i]
		} else {
			bodies.Unreadable[record.Number] = failures[i]
		}
	}
	return bodies, err
}

func (s Store) readBody(ctx context.Context, header release.Header) (body *release.Body, err error) {
	err = download(ctx, s.client, s.names.Record(header.Number), func(data *io.SectionReader) (err error) {
		body, err = release.ReadBody(inverted{data}, header)
		return err
	})
	if errors.Is(err, openwhisk.ErrNotBinary) {
		return nil, fmt.Errorf("the record of release %d %w: %w", header.Number, release.ErrDamaged, err)
	}
	return body, err
}

// Delete deletes entities of the history. The caller must hold the lock.
func (s Store) Delete(ctx context.Context, names []entity.Name) error {
	return inParallel(ctx, s.client, len(names), func(ctx context.Context, i int) error {
		if err := s.client.Delete(ctx, entity.Function, names[i]); err != nil {
			return fmt.Errorf("deleting function %s: %w", names[i], err)
		}
		return nil
	})
}

// inParallel calls do with each index below count, as many at once as the client may send.
func inParallel(ctx context.Context, client *openwhisk.Client, count int, do func(context.Context, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(client.Parallel())
	for i := range count {
		group.Go(func() error { return do(ctx, i) })
	}
	return group.Wait()
}

package history

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// maxPartSize leaves room below every platform's limit for the base64 that a part is sent in.
const maxPartSize = 16 << 20

// Source says where code with a digest may be found. The places are tried in the order of the fields.
type Source struct {
	Digest string
	Binary bool
	// Write, unless it is nil, produces the code without a request.
	Write func(context.Context, io.Writer) error
	// Parts is the number of parts that the history has of it.
	Parts     int
	Functions []entity.Name
}

// Fetch puts the code into the spool. Code that cannot be found is no error, and stays out of it.
func (s Store) Fetch(ctx context.Context, spool *Spool, sources []Source) error {
	return inParallel(ctx, s.client, len(sources), func(ctx context.Context, i int) error {
		for _, fill := range s.places(ctx, sources[i]) {
			err := spool.add(s.client, sources[i].Digest, fill)
			isElsewhere := errors.Is(err, ErrNoCode) || errors.Is(err, openwhisk.ErrNotBinary) || openwhisk.IsInaccessible(err)
			if !isElsewhere {
				return err
			}
		}
		return nil
	})
}

// places returns a function for each place that the source names, which writes what is there.
func (s Store) places(ctx context.Context, source Source) []func(io.Writer) error {
	var places []func(io.Writer) error
	if source.Write != nil {
		places = append(places, func(w io.Writer) error { return source.Write(ctx, w) })
	}
	if source.Parts > 0 {
		places = append(places, func(w io.Writer) error { return s.readParts(ctx, source, w) })
	}
	for _, function := range source.Functions {
		places = append(places, func(w io.Writer) error {
			return download(ctx, s.client, function, func(code *io.SectionReader) error {
				_, err := io.Copy(w, code)
				return err
			})
		})
	}
	return places
}

func (s Store) readParts(ctx context.Context, source Source, w io.Writer) error {
	for part := 1; part <= source.Parts; part++ {
		err := download(ctx, s.client, s.names.CodePart(source.Digest, part), func(data *io.SectionReader) error {
			_, err := io.Copy(w, inverted{data})
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Save copies code from the spool into the history. The caller must hold the lock.
func (s Store) Save(ctx context.Context, spool *Spool, digests []string) error {
	return inParallel(ctx, s.client, len(digests), func(ctx context.Context, i int) error {
		err := spool.read(digests[i], func(code *io.SectionReader) error { return s.writeParts(ctx, digests[i], code) })
		if err != nil {
			return fmt.Errorf("saving code in the history: %w", err)
		}
		return nil
	})
}

func (s Store) writeParts(ctx context.Context, digest string, code *io.SectionReader) error {
	hash := sha256.New()
	if _, err := io.Copy(hash, code); err != nil {
		return err
	}
	limit := cmp.Or(s.client.Platform().MaxCodeSize, entity.MaxCodeSize)
	partSize := max(min(maxPartSize, limit/4*3), 1)
	parts := max((code.Size()+partSize-1)/partSize, 1)
	header := release.CodeHeader{Format: release.Format, Digest: digest, Sum: hex.EncodeToString(hash.Sum(nil)), Parts: int(parts)}
	for part := range parts {
		start := part * partSize
		data := io.NewSectionReader(code, start, min(partSize, code.Size()-start))
		put := s.newPut(s.names.CodePart(digest, int(part)+1), release.AnnotationCode, entity.Encode(header), data)
		if err := s.client.Put(ctx, put); err != nil {
			return err
		}
	}
	return nil
}

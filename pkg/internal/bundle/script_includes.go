package bundle

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// Includes are the files that go into a bundle's archive beside its code.
type Includes struct {
	members []*member
	digest  string
}

// ReadIncludes digests the files that local.Include names. It adds what is wrong with them to the result.
func (b *Bundler) ReadIncludes(ctx context.Context, local Local, result *Result) Includes {
	if len(local.Include) == 0 {
		return Includes{}
	}
	var packed Result
	s := &selection{Bundler: b, result: &packed, local: local, members: map[string]*member{}}
	for i, include := range local.Include {
		s.include(ctx, fmt.Sprintf("include[%d]", i), include)
	}
	for _, name := range []string{bundleFile, entity.BundleSourceMap} {
		if m := s.members[name]; m != nil {
			packed.errorf(m.field, "the archive needs the name %s for the bundle", name).
				Advisef("rename %s, or include it in a directory", b.tree.Name(m.file))
		}
	}
	s.pack(ctx)
	result.Findings = slices.Concat(result.Findings, packed.Findings)
	if packed.Code == nil {
		result.Code = nil
		return Includes{}
	}
	return Includes{members: slices.Collect(maps.Values(s.members)), digest: packed.Code.Digest}
}

// addIncludes reads the included files into an archive's files, whose own names win.
func (b *Bundler) addIncludes(ctx context.Context, includes Includes, files map[string]archiveFile) error {
	for _, m := range includes.members {
		if _, taken := files[m.name]; taken {
			continue
		}
		var contents bytes.Buffer
		write := b.blobOf(m).writer(m.want, nil)
		if err := write(ctx, &contents); err != nil {
			return err
		}
		files[m.name] = archiveFile{parts: [][]byte{contents.Bytes()}, executable: m.mode&0o111 != 0}
	}
	return nil
}

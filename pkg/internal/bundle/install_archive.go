package bundle

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/runtimes"
)

// dependencies are the packages that a function's archive is to hold, in one language.
type dependencies interface {
	// entryPoint returns the name that a lone file needs in an archive, or "" if it can keep its own.
	entryPoint(main string) string
	// leftOut returns patterns of the files that are never taken from the function's directory.
	leftOut() []string
	// find reads what lists the packages, and returns a digest that changes whenever they would.
	find(ctx context.Context, own *selection) (digest string)
	// add installs the packages, and adds them to an archive for a runtime of the server.
	add(ctx context.Context, s *selection, runtime string, server entity.Catalog)
}

// InstallFunc installs a function's dependencies, and returns the archive that holds them.
type InstallFunc func(ctx context.Context, runtime string, server entity.Catalog) Result

// PrepareInstall digests a function's own files and those that list its dependencies, and installs
// nothing. The family is "nodejs" or "python". The result's Code has only a Build, whose Run the caller sets.
//
// The returned function is nil after an error, and if there is neither an Installer nor an Isolation.
func (b *Bundler) PrepareInstall(ctx context.Context, local Local, family, main string) (result Result, run InstallFunc) {
	var packages dependencies = &nodePackages{}
	if family == "python" {
		if b.isolation != nil {
			result.fail(fieldInstall, errIsolatedPython)
			return result, nil
		}
		packages = &pythonPackages{}
	}
	own := b.selectOwnFiles(ctx, local, packages.leftOut(), &result)
	if result.failed() {
		return result, nil
	}
	own.renameLoneFile(packages.entryPoint(main))
	listed := packages.find(ctx, own)
	own.pack(ctx)
	if result.failed() {
		result.Code = nil
		return result, nil
	}
	ownDigest := fmt.Sprintf("%x", sha256.Sum256([]byte(family+"\n"+result.Code.Digest)))
	listDigest := fmt.Sprintf("%x", sha256.Sum256([]byte(listed)))
	result.Code = &entity.Code{Build: &entity.Build{
		Digest:       entity.InstallDigest(ownDigest, listDigest),
		Dependencies: listDigest,
		Command:      "install the dependencies",
		Sources:      b.openMembers(slices.Collect(maps.Values(own.members))).Entries,
	}}
	if b.Installer == nil && b.isolation == nil {
		return result, nil
	}
	return result, func(ctx context.Context, runtime string, server entity.Catalog) (result Result) {
		s := own.clone(&result)
		packages.add(ctx, s, runtime, server)
		if !result.failed() {
			s.pack(ctx)
			s.checkUnchanged(own)
		}
		return result
	}
}

// selectOwnFiles selects the files of a function, but for those that some patterns leave out of its directory.
func (b *Bundler) selectOwnFiles(ctx context.Context, local Local, leftOut []string, result *Result) *selection {
	at, ok := b.findPath(ctx, local, result)
	if !ok {
		return nil
	}
	switch {
	case result.Directory:
	case isArchiveExtension(extension(at.path)):
		result.errorf(fieldInstall, "%s is already an archive", b.tree.Name(at.path)).
			Advisef("point path at the sources, or remove install")
		return nil
	case runtimes.NeedsCompiling(at.path), extension(at.path) == ".mjs":
		result.errorf(fieldPath, "%s cannot run unless it is bundled", b.tree.Name(at.path)).
			Advisef("remove include and bundle")
		return nil
	}
	local.Exclude = slices.Concat(local.Exclude, leftOut)
	return b.selectFiles(ctx, local, at, result)
}

// renameLoneFile gives the file at path the name that the runtime looks for in an archive, unless
// an include has brought a file of that name.
func (s *selection) renameLoneFile(name string) {
	if s.result.Directory || name == "" || s.members[name] != nil {
		return
	}
	for _, m := range s.members {
		if m.field == fieldPath {
			delete(s.members, m.name)
			m.name = name
			s.members[name] = m
			return
		}
	}
}

// clone returns a selection of the same files that reports to another result.
func (s *selection) clone(result *Result) *selection {
	other := *s
	other.result = result
	other.members = make(map[string]*member, len(s.members))
	for name, m := range s.members {
		other.members[name] = new(*m)
	}
	return &other
}

// checkUnchanged refuses a file that was edited during the installation, since the digest covers it as it was.
func (s *selection) checkUnchanged(before *selection) {
	for _, name := range slices.Sorted(maps.Keys(before.members)) {
		if m := s.members[name]; !s.result.failed() && m.want != before.members[name].want {
			s.result.errorf(fieldPath, "%s changed while the dependencies were installed", s.tree.Name(m.file)).
				Advisef("run again")
			s.result.Code = nil
		}
	}
}

// digestFiles digests the selected files of local dependencies, which may be none.
func (s *selection) digestFiles(ctx context.Context) string {
	files := make([]entity.File, 0, len(s.members))
	for _, name := range slices.Sorted(maps.Keys(s.members)) {
		m := s.members[name]
		got := s.sums.get(m.file, func() (r checksumResult) {
			r.checksum, r.err = s.blobOf(m).copy(ctx, io.Discard, nil)
			return r
		})
		if got.err != nil {
			s.result.fail(fieldInstall, got.err)
		}
		files = append(files, entity.File{Path: name, Mode: m.mode, Sum: got.sum})
	}
	return entity.DigestFiles(files)
}

// another returns an empty selection that reports to the same result.
func (s *selection) another() *selection {
	return &selection{Bundler: s.Bundler, result: s.result, local: s.local, root: s.root, members: map[string]*member{}}
}

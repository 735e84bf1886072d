package bundle

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
)

// bystander is a file that is uploaded and is no input, as it was before the
// build. Unless the build writes it, an edit to it would go unnoticed.
type bystander struct {
	file    string
	info    fs.FileInfo
	ignored bool
}

func (s *step) bystanders(ctx context.Context) []bystander {
	var found []bystander
	v := s.newSurvey(nil, &Result{}) // what cannot be read is reported when it is bundled
	v.visitUploads(ctx, true, func(_, file string) {
		_, counted := s.inputs[file]
		ignored := v.ignores.has(file, false)
		if counted || ignored && s.isOutput(file) {
			return
		}
		if info, err := fs.Lstat(s.tree.FS, file); err == nil {
			found = append(found, bystander{file, info, ignored})
		}
	})
	return found
}

// checkBystanders reports those that the build left alone.
func (s *step) checkBystanders(ctx context.Context, before []bystander, result *Result) {
	sums := map[[sha256.Size]byte]bool{}
	for _, input := range s.inputs {
		sums[input.Sum] = true
	}
	var sources, ignored []string
	for _, b := range before {
		now, err := fs.Lstat(s.tree.FS, b.file)
		if err != nil || !now.ModTime().Equal(b.info.ModTime()) || now.Size() != b.info.Size() {
			continue
		}
		// A copy of an input may keep its time.
		if got, err := s.copyMember(ctx, io.Discard, &member{file: b.file, mode: now.Mode(), want: checksum{size: now.Size()}}); err != nil || sums[got.sum] {
			continue
		}
		if b.ignored {
			ignored = append(ignored, b.file)
		} else {
			sources = append(sources, b.file)
		}
	}
	if len(sources) > 0 {
		result.fail(fieldPath, fmt.Errorf("the build did not write %s, so an edit there would not be deployed; list %s in build.inputs if it holds sources, or in .gitignore if it is output",
			s.listFiles(sources), s.Path))
	}
	if len(ignored) > 0 {
		result.warn(fieldPath, fmt.Errorf("git ignores %s and the build did not write it, so it is uploaded but an edit to it is not noticed; list it in build.inputs, or leave it out",
			s.listFiles(ignored)))
	}
}

// checkInputs warns of inputs that the build has changed, since the digest is of
// them as they were.
func (s *step) checkInputs(ctx context.Context, result *Result) {
	now := s.newSurvey(&memo[string, summed]{}, &Result{}).findInputs(ctx) // an input that is gone is a change too
	if changed := s.inputs.changes(now); len(changed) > 0 && ctx.Err() == nil {
		result.warn(fieldBuildRun, fmt.Errorf("the build's inputs changed while it ran (%s), so the next deploy builds again; commit a lock file, list outputs in .gitignore, or narrow build.inputs",
			s.listFiles(changed)))
	}
}

func (s *step) listFiles(files []string) string {
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = s.tree.Name(file)
	}
	return listSome(names)
}

// listSome names the first few, in order.
func listSome(names []string) string {
	const shown = 3
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

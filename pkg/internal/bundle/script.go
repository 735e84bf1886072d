package bundle

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/bundle/esbuild"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// Script is a file that is to be joined with all that it imports.
type Script struct {
	// Lone is what FromPath made of the file. It must have Code.
	Lone Result
	// Dir is the manifest's directory.
	Dir string
	// Main is the function's spec.main.
	Main string
	// Install installs the packages before they are needed.
	Install  bool
	Includes Includes
	esbuild.Options

	// Scan sets Graph, or else Err, which says why it could not tell what the file imports.
	Graph *esbuild.Graph
	Err   error
}

// Scan finds the files that each script imports. It parses a file once however many import it.
func (b *Bundler) Scan(ctx context.Context, scripts []*Script) {
	if len(scripts) == 0 {
		return
	}
	entries := make([]esbuild.Entry, len(scripts))
	for i, s := range scripts {
		_, function := splitMain(s.Main)
		entries[i] = esbuild.Entry{File: s.Lone.file, Dir: s.Dir, Main: function, Install: s.Install, Options: s.Options}
		entries[i].HasFiles = len(s.Includes.members) > 0
	}
	graphs, err := b.toolchain.Scan(ctx, entries)
	for i, s := range scripts {
		s.Err = err
		if err == nil {
			s.Graph = graphs[i]
		}
	}
}

// FromScript returns the code of a script that was scanned without errors, and bundles nothing. The Code
// has only a Build, whose Run the caller sets to call the returned function.
func (b *Bundler) FromScript(s *Script) (result Result, run func(context.Context, entity.Catalog) Result) {
	if s.Graph.InstallError != nil {
		result.fail(fieldInstall, s.Graph.InstallError.Err())
		return result, nil
	}
	for _, lockFile := range s.Graph.ToInstall {
		if err := b.planInstall(lockFile); err != nil {
			result.fail(fieldInstall, err)
			return result, nil
		}
	}
	build := &entity.Build{
		Digest:       digestOfScript(s),
		Command:      "bundle " + b.tree.Name(s.Lone.file),
		Bundle:       true,
		Dependencies: s.Graph.Dependencies(),
	}
	for _, source := range s.Graph.Sources() {
		open := func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(source.Text)), nil }
		build.Sources = append(build.Sources, entity.Entry{Path: source.Name, Size: int64(len(source.Text)), Mode: 0o644, Open: open})
	}
	job := b.bundleJobs.get(bundleKey{build.Digest, s.Lone.file}, func() *bundleJob {
		return &bundleJob{script: s, done: make(chan struct{})}
	})
	build.Announce = func() { b.bundleQueue.add(job) }
	result.Code = &entity.Code{Build: build}
	return result, func(ctx context.Context, server entity.Catalog) Result {
		made := b.runBundle(ctx, job, server)
		made.Findings = slices.Clone(made.Findings)
		return made
	}
}

// FindingsOf returns the diagnostics of a scan or a bundle as findings.
func FindingsOf(diags diag.List) []Finding {
	findings := make([]Finding, len(diags))
	for i, d := range diags {
		findings[i] = Finding{fieldPath, d}
		if d.Code == diag.InvalidValue {
			findings[i].Field = "bundle.define"
		}
	}
	return findings
}

package manifest

import (
	"context"
	"io/fs"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/digitalocean"
	"github.com/wskctl/wskctl/pkg/internal/manifest/layout"
	"github.com/wskctl/wskctl/pkg/internal/manifest/openserverless"
	"github.com/wskctl/wskctl/pkg/internal/manifest/wskdeploy"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
)

// visitNamedFolder searches a folder that the user named. Only such a folder can
// be a project by the layout of its packages/ alone, and only if no manifest says
// what it is. So packages/ comes last.
func (s *search) visitNamedFolder(ctx context.Context, folder place) {
	packages, info, err := s.follow(folder.child(layout.Folder).path)
	if err != nil || !info.IsDir() || s.seen[folder.resolved] || s.seen[packages.resolved] {
		s.visitFolder(ctx, folder)
		return
	}
	errors, kustomized := len(s.set.Problems.Errors()), len(s.kustomized)
	s.seen[packages.resolved] = true
	s.visitFolder(ctx, folder)
	if s.seen[packages.resolved] = s.claimed[packages.resolved]; s.seen[packages.resolved] || s.stopped(ctx) {
		return
	}
	described := len(s.set.Problems.Errors()) > errors || len(s.kustomized) > kustomized ||
		slices.ContainsFunc(s.set.Resources, func(r Resource) bool { return tree.Holds(folder.resolved, r.Dir) })
	if !described && s.readConvention(ctx, folder, packages) {
		return
	}
	if link, err := fs.Lstat(s.tree.FS, folder.child(layout.Folder).resolved); err == nil && link.IsDir() {
		s.visitSubfolder(ctx, packages)
	}
}

// readConvention reads a folder by its layout, and reports whether it did. The
// two deployers differ in what is public, so a note says which one was taken.
func (s *search) readConvention(ctx context.Context, folder, packages place) bool {
	hasOthers, hasWskdeploy := s.survey(ctx, packages)
	if hasOthers {
		return false
	}
	p, at := layout.Open(s.input, folder.resolved), entity.Position{File: s.Name(packages.path)}
	var found Set
	if sign := openserverless.Sign(p); sign != "" {
		p.Problems.Notef(at, "read as an OpenServerless project, since %s; functions are public only with --web", sign)
		found = openserverless.Read(ctx, p, wskdeploy.Format{})
	} else if hasWskdeploy || !digitalocean.HasFunctions(p) {
		return false
	} else if sign := p.Monorepo(); sign != "" {
		s.set.Problems.Notef(at, "not read as functions, since %s shows that it holds libraries; add a project.yml with packages: [] if it is a DigitalOcean project", p.At(sign, 0))
		return false
	} else {
		found = digitalocean.ReadFolder(p)
	}
	s.set.Add(found)
	s.own(found)
	s.checkCost(at.File)
	return true
}

// survey looks for manifests in a folder, and keeps nothing.
func (s *search) survey(ctx context.Context, folder place) (hasOthers, hasWskdeploy bool) {
	trial := newSearch(s.Reader, s.input, s.claimed)
	trial.surveying = true
	trial.visitSubfolder(ctx, folder)
	hasOthers = len(trial.set.Resources)+len(trial.set.Problems.Errors())+len(trial.kustomized) > 0
	for index := range trial.waiting {
		_, isWskdeploy := formats()[index].(wskdeploy.Format)
		hasOthers, hasWskdeploy = hasOthers || !isWskdeploy, hasWskdeploy || isWskdeploy
	}
	return hasOthers, hasWskdeploy
}

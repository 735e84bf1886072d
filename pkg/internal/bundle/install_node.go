package bundle

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/bundle/node"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
)

// nodePackages are the dependencies of a Node.js function that is not bundled. They are installed in the
// user's tree, where a bundle takes them from too, and the archive gets those that are not only for development.
type nodePackages struct {
	// lockFile is empty if there is nothing to install.
	lockFile string
}

func (*nodePackages) entryPoint(main string) string {
	if strings.Contains(main, ".") { // main names the file
		return ""
	}
	return "index.js"
}

// leftOut names what a package manager writes, and its settings, which may hold a token.
func (*nodePackages) leftOut() []string {
	return []string{"node_modules", ".yarn/", ".pnp.*", ".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml"}
}

func (p *nodePackages) find(ctx context.Context, own *selection) string {
	needs, err := own.toolchain.Dependencies(ctx, own.root.resolved, own.local.Boundary)
	if err == nil && needs.LockFile != "" {
		err = own.planInstall(needs.LockFile)
	}
	if err != nil {
		own.result.fail(fieldInstall, err)
	}
	if err != nil || needs.LockFile == "" {
		return ""
	}
	p.lockFile = needs.LockFile
	inputs := own.another()
	for _, dir := range needs.Local {
		p.addPackage(ctx, inputs, dir, tree.Rel(own.root.resolved, dir))
	}
	return fmt.Sprintf("%x %q %s", needs.LockSum, needs.Wanted, inputs.digestFiles(ctx))
}

func (p *nodePackages) add(ctx context.Context, s *selection, _ string, _ entity.Catalog) {
	if p.lockFile == "" {
		return
	}
	s.result.Findings = s.installPackages(ctx, p.lockFile)
	if s.result.failed() {
		return
	}
	packages, err := s.toolchain.Layout(ctx, s.root.resolved, s.local.Boundary)
	if err != nil {
		s.result.Findings = s.installFailure(p.lockFile, "", err)
		return
	}
	for _, installed := range packages {
		p.addPackage(ctx, s, installed.Dir, installed.Place)
	}
}

// addPackage adds the files of a package under a path of the archive, without the packages that it depends on.
func (p *nodePackages) addPackage(ctx context.Context, s *selection, dir, place string) {
	wanted := func(rel string, _ bool) bool { return rel != "node_modules" }
	if !node.IsInstalled(dir) {
		var rules excludeRules
		for _, pattern := range p.leftOut() {
			rules = append(rules, parseExcludeRule(pattern, ""))
		}
		wanted = rules.keeps
	}
	s.walk(ctx, fieldInstall, dir, wanted, func(file, rel string) { s.add(fieldInstall, file, path.Join(place, rel)) })
}

package npm

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/wskctl/wskctl/pkg/internal/bundle/node"
	"github.com/wskctl/wskctl/pkg/internal/diag"
)

// checkUpToDate returns an error if the package.json of one of the project's own packages asks for
// something that the lock does not give it. npm ci refuses that too.
func (l *lock) checkUpToDate(files *node.Resolver, key, dir string) error {
	manifest := path.Join(key, "package.json")
	var wanted requirements
	err := readJSON(files, path.Join(dir, "package.json"), &wanted)
	if errors.Is(err, fs.ErrNotExist) { // The package has been removed, so nothing can import it.
		return nil
	} else if err != nil {
		return err
	}
	all := wanted.all()
	recorded := l.Packages[key].all()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if spec, isRecorded := recorded[name]; isRecorded && spec == all[name] {
			continue
		}
		found := l.find(key, name)
		if found == "" && key != "" && wanted.DevDependencies[name] != "" {
			continue // Unless it is a workspace, npm does not install what a package needs for development.
		}
		if found == "" || !l.satisfies(l.Packages[found], all[name], recorded[name] == "") {
			return diag.Advise(fmt.Errorf("it is out of date: %s asks for another %.100s than it has", manifest, name), updateAdvice)
		}
	}
	return nil
}

func (r requirements) all() map[string]string {
	all := map[string]string{}
	maps.Copy(all, r.DevDependencies)
	maps.Copy(all, r.Dependencies)
	maps.Copy(all, r.OptionalDependencies)
	return all
}

// satisfies reports whether a package is in a range of versions. Of a tag, a URL or a path, that cannot be
// told from the version, and the answer is then the given one.
func (l *lock) satisfies(e *entry, spec string, otherwise bool) bool {
	if target := l.Packages[e.Resolved]; e.Link && target != nil {
		e = target
	}
	if alias, isAlias := strings.CutPrefix(spec, "npm:"); isAlias {
		spec, isAlias = strings.CutPrefix(alias, e.Name+"@")
		if !isAlias {
			return alias == e.Name
		}
	}
	versions, rangeErr := semver.NewConstraint(cmp.Or(spec, "*"))
	version, versionErr := semver.NewVersion(e.Version)
	if rangeErr != nil || versionErr != nil {
		return otherwise
	}
	return versions.Check(version)
}

package wskdeploy

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"strings"
)

// defaultBranch is the version of a dependency that states none.
const defaultBranch = "master"

var (
	// gitAddress parts a URL, or user@host:path, into all before the path and the path.
	gitAddress = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+]*://[^/]*/|[\w.-]+@[\w.-]+:)(.+)$`)
	// bareAddress is a location that lacks only https://.
	bareAddress = regexp.MustCompile(`^([^/@]+@)?[\w-]+(\.[\w-]+)+(:[0-9]+)?/`)
)

// repository is a folder in one version of a git repository.
type repository struct{ url, version, folder string }

// parseRepository finds where the repository ends and the folder starts: at // or
// after .git, else on GitHub after the owner and the name.
func parseRepository(location, version string) (repository, bool) {
	if bareAddress.MatchString(location) {
		location = "https://" + location
	}
	parts := gitAddress.FindStringSubmatch(strings.TrimRight(location, "/"))
	if parts == nil {
		return repository{}, false
	}
	host, name, folder := parts[1], parts[2], ""
	if before, after, ok := strings.Cut(name, "//"); ok {
		name, folder = before, after
	} else if before, after, ok := strings.Cut(name, ".git/"); ok {
		name, folder = before+".git", after
	} else if steps := strings.Split(name, "/"); strings.Contains(strings.ToLower(host), "github") {
		if len(steps) < 2 {
			return repository{}, false
		}
		name, folder = strings.Join(steps[:2], "/"), strings.Join(steps[2:], "/")
	}
	folder = path.Clean(folder)
	return repository{host + name, cmp.Or(version, defaultBranch), folder}, fs.ValidPath(folder)
}

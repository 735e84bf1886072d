package npm

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
)

// Packages are chosen for the platform of OpenWhisk's runtimes, and not for this machine.
const (
	runtimeOS   = "linux"
	runtimeCPU  = "x64"
	runtimeLibc = "glibc"
)

// conditions are the values of os, cpu or libc that a package is for. One that starts with "!" excludes.
type conditions []string

// UnmarshalJSON also accepts a lone string, as npm does.
func (c *conditions) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil && one != "" {
		*c = conditions{one}
		return nil
	}
	_ = json.Unmarshal(data, (*[]string)(c)) // An error would end the reading of the whole file.
	return nil
}

func (c conditions) allow(value string) bool {
	includes := func(condition string) bool { return !strings.HasPrefix(condition, "!") && condition != "any" }
	return !slices.Contains(c, "!"+value) && (slices.Contains(c, value) || !slices.ContainsFunc(c, includes))
}

// forOtherPlatforms returns the keys of the optional packages that are left out: those for another
// platform, those that cannot do without one of them, and all that lie below these.
func (l *lock) forOtherPlatforms() (map[string]bool, error) {
	var queue []string
	// needers has the optional packages that go if the package of a key does.
	needers := map[string][]string{}
	for _, key := range slices.Sorted(maps.Keys(l.Packages)) {
		e := l.Packages[key]
		parent, name := splitKey(key)
		fits := e.OS.allow(runtimeOS) && e.CPU.allow(runtimeCPU) && e.Libc.allow(runtimeLibc)
		switch {
		case name == "" || l.comesWithParent(key):
			continue
		case !fits && !e.Optional:
			return nil, diag.Advise(fmt.Errorf("%.100s is not for Linux on x86-64 with glibc, where functions run", name),
				"remove it, or list it in optionalDependencies")
		case !fits:
			queue = append(queue, key)
		}
		needers[parent] = append(needers[parent], key)
		for dependency := range e.Dependencies {
			if _, isOptional := e.OptionalDependencies[dependency]; e.Optional && !isOptional {
				needed := l.find(key, dependency)
				needers[needed] = append(needers[needed], key)
			}
		}
	}
	omitted := map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if key := queue[0]; !omitted[key] {
			omitted[key] = true
			queue = append(queue, needers[key]...)
		}
	}
	return omitted, nil
}

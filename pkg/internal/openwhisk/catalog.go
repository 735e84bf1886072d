package openwhisk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// Namespace returns the name of the namespace that the credentials belong to. It asks the server once.
func (c *Client) Namespace(ctx context.Context) (string, error) {
	if c.namespace.Load() == nil {
		if err := c.namespaceLock.Acquire(ctx, 1); err != nil {
			return "", context.Cause(ctx)
		}
		defer c.namespaceLock.Release(1)
	}
	if known := c.namespace.Load(); known != nil {
		return *known, nil
	}
	var names []string
	err := c.getJSON(ctx, "namespaces", &names)
	switch {
	case errors.Is(err, ErrNotFound):
		return "", c.notOpenWhisk("404 Not Found")
	case err != nil:
		return "", err
	case len(names) == 0 || names[0] == "":
		return "", c.notOpenWhisk("no namespace")
	}
	c.namespace.Store(&names[0])
	return names[0], nil
}

// These are the paths at which the platforms describe themselves.
const (
	apacheInfo         = "/"
	digitalOceanInfo   = "/api/v1"
	openServerlessInfo = "/api/info"
)

// serverInfo is the answer at the server's root.
type serverInfo struct {
	// Runtimes has the runtimes of each family. JSON matches their fields by name.
	Runtimes map[string][]entity.Runtime `json:"runtimes"`
	// Only the sandbox reports this.
	Sandbox bool `json:"sandbox"`
	Limits  struct {
		SequenceLength int `json:"sequence_length"`
		MinDuration    int `json:"min_action_duration"`
		MaxDuration    int `json:"max_action_duration"`
		MinMemoryBytes int `json:"min_action_memory"`
		MaxMemoryBytes int `json:"max_action_memory"`
		MinLogsBytes   int `json:"min_action_logs"`
		MaxLogsBytes   int `json:"max_action_logs"`
	} `json:"limits"`

	// path is where the server gave this answer.
	path string
}

// platformID tells whose runtimes a server has, by where it lists them and by their images.
func (info serverInfo) platformID() entity.PlatformID {
	hasImage := func(part string) bool {
		return slices.ContainsFunc(info.Runtimes["nodejs"], func(r entity.Runtime) bool { return strings.Contains(r.Image, part) })
	}
	switch {
	case info.path == openServerlessInfo, hasImage("openserverless-runtime-"):
		return entity.OpenServerless
	case hasImage("adobeapiplatform/"):
		return entity.Adobe
	case info.path == digitalOceanInfo:
		return entity.DigitalOcean
	default:
		return entity.Apache
	}
}

// namespaceLimits is what one namespace is allowed. Servers before OpenWhisk 2.0 leave out the ranges.
type namespaceLimits struct {
	AllowedKinds     []string `json:"allowedKinds"`
	MinMemory        int      `json:"minActionMemory"`
	MaxMemory        int      `json:"maxActionMemory"`
	MinTimeout       int      `json:"minActionTimeout"`
	MaxTimeout       int      `json:"maxActionTimeout"`
	MinLogs          int      `json:"minActionLogs"`
	MaxLogs          int      `json:"maxActionLogs"`
	MinConcurrency   int      `json:"minActionConcurrency"`
	MaxConcurrency   int      `json:"maxActionConcurrency"`
	MaxInstances     int      `json:"maxActionInstances"`
	MaxParameterSize string   `json:"maxParameterSize"`
}

// Catalog asks what the server accepts. A server may hide its root behind a
// web site, or be too old to tell a namespace's limits: what it does not tell
// is left out.
func (c *Client) Catalog(ctx context.Context) (entity.Catalog, error) {
	var (
		info   serverInfo
		limits namespaceLimits
		group  sync.WaitGroup
	)
	group.Go(func() { info = c.discover(ctx) })
	err := c.getJSON(ctx, "namespaces/_/limits", &limits)
	group.Wait()
	if err := cmp.Or(context.Cause(ctx), err); errors.Is(err, ErrTransient) || ctx.Err() != nil {
		return entity.Catalog{}, fmt.Errorf("reading the server's limits: %w", err)
	}
	return newCatalog(c.platform, info, limits), nil
}

// discover asks where Apache OpenWhisk, DigitalOcean and OpenServerless describe
// themselves, in that order, until one of them lists runtimes.
func (c *Client) discover(ctx context.Context) serverInfo {
	var root serverInfo
	for _, path := range []string{apacheInfo, digitalOceanInfo, openServerlessInfo} {
		info := serverInfo{path: path}
		err := c.retry(ctx,
			func() error { return c.sendAndDecode(ctx, request{path: path, fromRoot: true}, &info) },
			func(err error, attempts int) bool {
				// A proxy that serves nothing there must not slow every run down.
				return errors.Is(err, ErrTransient) && !errors.Is(err, errStalled) && attempts < initialAttempts
			},
		)
		if err == nil && len(info.Runtimes) > 0 {
			return info
		}
		if errors.Is(err, errStalled) {
			break
		}
		if err == nil && path == apacheInfo {
			root = info
		}
	}
	return root
}

func newCatalog(platform entity.Platform, info serverInfo, limits namespaceLimits) entity.Catalog {
	platform.ID = cmp.Or(platform.ID, info.platformID())
	if info.Sandbox && platform.ID == entity.Adobe {
		// Adobe is otherwise known by its host, which a sandbox cannot have.
		platform.Defaults = entity.PlatformOf(entity.AdobeDomain, "").Defaults
	}
	catalog := entity.Catalog{
		Platform:         platform,
		Sandbox:          info.Sandbox,
		AllowedRuntimes:  limits.AllowedKinds,
		MaxSequence:      info.Limits.SequenceLength,
		MaxParameterSize: parseSize(limits.MaxParameterSize),
		Limits:           map[entity.Limit]entity.Range{},
	}
	for _, family := range info.Runtimes {
		catalog.Runtimes = append(catalog.Runtimes, family...)
	}
	slices.SortFunc(catalog.Runtimes, func(a, b entity.Runtime) int { return cmp.Compare(a.Kind, b.Kind) })

	set := func(limit entity.Limit, low, high int) {
		if high > 0 {
			catalog.Limits[limit] = entity.Range{Min: low, Max: high}
		}
	}
	set(entity.LimitMemory, info.Limits.MinMemoryBytes>>20, info.Limits.MaxMemoryBytes>>20)
	logUnit := 1 << 20
	if platform.LogsInKiB {
		logUnit = 1 << 10
	}
	set(entity.LimitLogs, info.Limits.MinLogsBytes/logUnit, info.Limits.MaxLogsBytes/logUnit)
	set(entity.LimitTimeout, info.Limits.MinDuration, info.Limits.MaxDuration)
	// The namespace's own ranges win.
	set(entity.LimitMemory, limits.MinMemory, limits.MaxMemory)
	set(entity.LimitLogs, limits.MinLogs, limits.MaxLogs)
	set(entity.LimitTimeout, limits.MinTimeout, limits.MaxTimeout)
	set(entity.LimitConcurrency, limits.MinConcurrency, limits.MaxConcurrency)
	set(entity.LimitInstances, 0, limits.MaxInstances)
	return catalog
}

// parseSize reads "1048576 B" or "1 MB". It returns zero, which means unknown, for anything else.
func parseSize(text string) int64 {
	var size int64
	var unit string
	if _, err := fmt.Sscanf(text, "%d %s", &size, &unit); err != nil {
		return 0
	}
	return size * map[string]int64{"B": 1, "KB": 1 << 10, "MB": 1 << 20, "GB": 1 << 30}[unit]
}

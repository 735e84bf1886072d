package dev

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/wskctl/wskctl/pkg/internal/command/input"
	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/manifest"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/sandbox"
)

// registerPlatform adds the flags of a sandbox that serves one project.
func (o *sandboxOptions) registerPlatform(cmd *cobra.Command) {
	o.registerPlatformChoice(cmd, "the platform to stand in for (default that of the project's format, else apache)")
	o.platform = ""
	cmd.Flag("platform").DefValue = ""
	cmd.Flags().BoolVar(&o.throttle, "throttle", false, "refuse calls beyond the platform's limits, as a server does")
}

// withProjectSandbox is withSandbox for the project that the loader reads. It prepares the loader
// for the sandbox, and the sandbox for the project.
func (o *sandboxOptions) withProjectSandbox(
	ctx context.Context, loader *input.Loader, use func(context.Context, openwhisk.Target) error,
) error {
	if o.platform == "" {
		if err := o.choosePlatform(ctx, loader); err != nil {
			return err
		}
	}
	loader.Hooks = project.RunBuildHooks // The others are about a real server.
	sources := sourcePaths{root: loader.Disk.Root}
	loader.OnLoad = sources.update
	o.sourcePath = sources.find
	return o.withSandbox(ctx, use)
}

// choosePlatform takes the platform that the project's format belongs to, if there is one.
func (o *sandboxOptions) choosePlatform(ctx context.Context, loader *input.Loader) error {
	names := *loader
	names.Mode = convert.NamesOnly
	if loader.Stdin != nil {
		// The deploy needs to read it again.
		var read bytes.Buffer
		names.Stdin = io.TeeReader(loader.Stdin, &read)
		loader.Stdin = io.MultiReader(&read, loader.Stdin)
	}
	loaded, err := names.Load(ctx)
	if err != nil {
		return err
	}
	defer loaded.Close()
	for _, format := range loaded.Formats {
		vendor := manifest.Platform(format)
		if name := strings.ToLower(vendor); slices.Contains(sandbox.Platforms(), sandbox.Platform(name)) {
			o.platform = name
			o.Notef("the sandbox stands in for %s, as the project is in its format; --platform chooses another", vendor)
			break
		}
	}
	return nil
}

// sourcePaths knows where each function's code was last read from. It is safe for concurrent use.
type sourcePaths struct {
	// root is the directory at which the loader's file system starts.
	root string

	mu     sync.Mutex
	byName map[string]string
}

func (s *sourcePaths) update(loaded *project.Project) {
	byName := map[string]string{}
	for _, e := range loaded.Entities() {
		if e.Origin.Code != "" {
			byName[e.Name.String()] = filepath.Join(s.root, filepath.FromSlash(e.Origin.Code))
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// After a load that failed, the functions of the one before still run.
	if s.byName == nil || !loaded.Diagnostics().HasErrors() {
		s.byName = byName
	}
}

func (s *sourcePaths) find(function string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byName[function]
}

// projectKey returns a key whose secret half is random. The other half follows from the directory,
// because it is the tenant in the gateway's URLs.
func projectKey(directory string) string {
	sum := sha256.Sum256([]byte(directory))
	id := hex.EncodeToString(sum[:])
	return fmt.Sprintf("%s-%s-4%s-8%s-%s:%s%s", id[:8], id[8:12], id[13:16], id[17:20], id[20:32], rand.Text(), rand.Text())
}

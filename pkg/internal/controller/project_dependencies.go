package controller

import (
	"context"
	"fmt"
	"os"

	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/source/git"
)

// read loads the project in its turn, with the repositories that it depends on.
// They get none of the Project's credentials, and a slow one holds no turn.
func (s *projectSync) read(ctx context.Context, in *inputs, options project.Options) (*project.Project, error) {
	release, err := s.takeTurn(ctx)
	if err != nil {
		return nil, err
	}
	cache := &git.Cache{Dir: s.workspace.dependencies, Fetcher: s.fetcher, TakeTurn: s.takeTurn}
	options.Locate = func(ctx context.Context, url, version string) (folder string, size int64, err error) {
		release()
		if cache.Dir, err = s.workspace.dependencyFolder(); err == nil {
			folder, size, err = cache.Locate(ctx, url, version)
		}
		in.noteFailure(err)
		var late error
		if release, late = s.takeTurn(ctx); late != nil {
			release = func() {}
			return "", 0, late
		}
		return folder, size, err
	}
	loaded := project.Load(ctx, options)
	release()
	if cache.Dir != "" && ctx.Err() == nil {
		cache.Trim()
	}
	return loaded, nil
}

// dependencyFolder is made on first use.
func (w *workspace) dependencyFolder() (string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.dependencies == "" {
		folder, err := os.MkdirTemp("", "wskctl-dependencies-")
		if err != nil {
			return "", fmt.Errorf("making a temporary folder: %w", err)
		}
		w.dependencies = folder
	}
	return w.dependencies, nil
}

// Package local prepares the options for loading a project from this machine's
// disk, with downloads, git dependencies and builds allowed. The command line and
// the Go library share it. It reads no environment variables of its own accord.
package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/hook"
	"github.com/wskctl/wskctl/pkg/internal/install"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/shell"
	"github.com/wskctl/wskctl/pkg/internal/source"
	"github.com/wskctl/wskctl/pkg/internal/source/git"
)

// Environment is what a load may know about the process that it runs in.
type Environment struct {
	// LookupEnv finds the variables that manifests use. If it is nil, none is set.
	LookupEnv func(name string) (string, bool)
	// Environ has the variables that builds get, in the form of os.Environ.
	Environ []string
	// CacheDir is wskctl's cache directory. If it is empty, git dependencies and Python's
	// installs are errors.
	CacheDir string
}

// Input names the files to load. Its paths are absolute, or relative to the current directory.
type Input struct {
	Paths []string
	// BaseDir is the directory that the paths in stdin are relative to.
	BaseDir string
	// EnvFile, if it is set, is read in place of .env.
	EnvFile string
	Mode    convert.Mode
}

// Disk is the file system that holds the current directory. It remembers the
// git repositories that it has looked up, so a watch should keep one Disk for all its loads.
type Disk struct {
	// Root is the directory at which the options' FS starts, such as "/".
	Root string

	workDir      string
	env          Environment
	repositories *git.Cache
}

// Open finds the current directory and the root of its file system.
func Open(env Environment) (*Disk, error) {
	workDir, err := os.Getwd()
	if err == nil {
		// Links are resolved so that ".." means what it does to other programs.
		workDir, err = filepath.EvalSymlinks(workDir)
	}
	if err != nil {
		return nil, fmt.Errorf("finding the current directory: %w", err)
	}
	return &Disk{Root: filepath.VolumeName(workDir) + string(filepath.Separator), workDir: workDir, env: env}, nil
}

// Path turns a path that the user gave into a path in the options' FS.
func (d *Disk) Path(path string) (string, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(d.workDir, path)
	}
	relative, err := filepath.Rel(d.Root, path)
	if err != nil {
		return "", diag.Advise(fmt.Errorf("%s is on another drive", path), "run wskctl from that drive")
	}
	return filepath.ToSlash(relative), nil
}

// Options returns the options that load the input. The caller may add to them,
// and may wrap or remove their FS, Fetcher, Locate, Builder and Installer.
func (d *Disk) Options(in Input) (project.Options, error) {
	var errs []error
	inFS := func(path string) string {
		relative, err := d.Path(path)
		errs = append(errs, err)
		return relative
	}
	fetcher := source.NewFetcher(source.Options{})
	options := project.Options{
		FS:          os.DirFS(d.Root),
		Root:        d.Root,
		WorkDir:     inFS("."),
		BaseDir:     inFS(in.BaseDir),
		Environment: d.env.LookupEnv,
		Fetcher:     fetcher,
		Locate:      d.locator(fetcher, in.Mode),
		Builder:     shell.New(d.Root, d.env.Environ),
		Installer:   install.New(d.Root, d.env.Environ, d.env.CacheDir),
		HookRunner:  hook.New(d.Root, d.env.Environ),
		Mode:        in.Mode,
		Trusted:     true,
	}
	if in.EnvFile != "" {
		options.EnvFile = inFS(in.EnvFile)
	}
	for _, path := range in.Paths {
		options.Paths = append(options.Paths, inFS(path))
	}
	return options, errors.Join(errs...)
}

func (d *Disk) locator(fetcher *source.Fetcher, mode convert.Mode) source.Locator {
	if d.env.CacheDir == "" {
		return func(context.Context, string, string) (string, int64, error) {
			return "", 0, diag.Advise(errors.New("there is no cache directory to keep it in"), "name one in the environment")
		}
	}
	if d.repositories == nil {
		d.repositories = &git.Cache{Dir: filepath.Join(d.env.CacheDir, "git"), Fetcher: fetcher, TrustBranches: mode == convert.Offline}
	}
	return d.repositories.Locate
}

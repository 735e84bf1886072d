package wskdeploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wskctl/wskctl/pkg/internal/command/input"
	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/environment"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/source"
)

const (
	manifestStem   = "manifest"
	deploymentStem = "deployment"
)

// configure reads the wskctl.config.yaml beside the manifest, whose path stands in for -p or -m.
func (o *options) configure(cmd *cobra.Command) error {
	var paths []string
	switch {
	case cmd.Name() == "export":
		// Its -p and -m name what it writes.
		return nil
	case isURL(o.manifest):
		// Like stdin, a download may be any project.
		paths = []string{input.Stdin}
	case o.manifest != "":
		paths = []string{o.manifest}
	case o.directory != "":
		paths = []string{o.directory}
	}
	var err error
	if cmd.Name() == "report" {
		err = o.runner.Input.Configure(o.runner.Console, paths, environment.SkipCommands)
	} else {
		err = o.runner.Configure(cmd.Context(), paths)
	}
	if err != nil || o.manifest != "" {
		return err
	}
	path := o.runner.Input.Environment.Paths[0]
	if info, err := os.Stat(path); err == nil && !info.IsDir() && path != o.directory {
		o.manifest = path
	} else {
		o.directory = path
	}
	return nil
}

// load reads one manifest and one deployment file, and nothing else of their directories.
func (o *options) load(ctx context.Context, mode convert.Mode, withDependencies bool) (*project.Project, error) {
	manifest, manifestErr := o.findFile("-m", o.manifest, manifestStem)
	overrides, overridesErr := o.findFile("-d", o.deploymentFile, deploymentStem)
	parameters, parametersErr := o.parameters.read(o.runner.Stdin(ctx))
	if err := errors.Join(manifestErr, overridesErr, parametersErr); err != nil {
		return nil, err
	}
	loader, err := o.runner.Input.NewLoader(ctx, o.runner.Console, mode)
	if err != nil {
		return nil, err
	}
	loader.Parameters = parameters
	if !withDependencies {
		loader.Locate = nil
	}
	if overrides != "" {
		loader.Overrides, err = loader.Disk.Path(overrides)
		if err != nil {
			return nil, err
		}
	}
	var loaded *project.Project
	if isURL(manifest) {
		loaded, manifest, err = loadURL(ctx, loader, manifest)
	} else {
		loaded, err = loadFile(ctx, loader, manifest)
	}
	if err != nil {
		return nil, err
	}
	if o.runner.Verbose {
		o.runner.Notef("the manifest is %s, and the deployment file is %s", manifest, cmp.Or(overrides, "none"))
	}
	// Each further manifest in a directory is a project of its own, so that one cannot prune what another deployed.
	stem := strings.TrimSuffix(filepath.Base(manifest), filepath.Ext(manifest))
	if !strings.EqualFold(stem, manifestStem) || loaded.Directory == "" {
		loaded.Directory += "/" + stem
	}
	return loaded, nil
}

func loadFile(ctx context.Context, loader *input.Loader, manifest string) (*project.Project, error) {
	file, err := loader.Disk.Path(manifest)
	if err != nil {
		return nil, err
	}
	loader.Paths = []string{file}
	return loader.Load(ctx)
}

func isURL(name string) bool {
	return strings.HasPrefix(name, "http://") || strings.HasPrefix(name, "https://")
}

// loadURL downloads a manifest and loads it. It also returns the manifest's name, without the URL's credentials and query.
func loadURL(ctx context.Context, loader *input.Loader, address string) (loaded *project.Project, name string, err error) {
	loader.Origin, err = source.ParseURL(address)
	if err != nil {
		return nil, "", err
	}
	file, err := loader.Fetcher.Fetch(ctx, source.Request{URL: address, SkipChecksum: true})
	if err != nil {
		return nil, "", err
	}
	defer func() { _ = file.Remove() }() // A temporary file that stays behind does no harm.
	contents, err := file.Open()
	if err != nil {
		return nil, "", err
	}
	defer contents.Close()
	loader.Paths = nil
	loader.Stdin = contents
	name = loader.Origin.Host + loader.Origin.Path
	loaded, err = loader.Load(ctx)
	if err == nil {
		loaded.Directory = path.Dir(name)
	}
	return loaded, name, err
}

// findFile returns the file that a flag names, or else the one in the project's directory.
// Only the deployment file may be absent.
func (o *options) findFile(flag, named, stem string) (string, error) {
	switch {
	case isURL(named) && stem == manifestStem:
		return named, nil
	case isURL(named):
		return "", fmt.Errorf("%s is a URL; download the file, and name that", flag)
	case named == input.Stdin:
		return "", fmt.Errorf("%s cannot read stdin; name a file", flag)
	}
	if named != "" {
		if info, err := os.Stat(named); err != nil {
			return "", fmt.Errorf("reading the file from %s: %w; its path is relative to the current directory, not to -p", flag, err)
		} else if info.IsDir() {
			return "", fmt.Errorf("%s names the directory %s; name a file, or the directory with -p", flag, named)
		}
		return named, nil
	}
	for _, extension := range []string{".yaml", ".yml"} {
		file := filepath.Join(o.directory, stem+extension)
		if _, err := os.Stat(file); err == nil {
			return file, nil
		}
	}
	if stem != manifestStem {
		return "", nil
	}
	directory := cmp.Or(o.directory, ".")
	if directory == "." {
		directory = "the current directory"
	}
	return "", fmt.Errorf("there is no manifest.yaml or manifest.yml in %s; name its directory with -p, or the file with -m", directory)
}

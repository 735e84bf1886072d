package config

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/environment"
	"github.com/wskctl/wskctl/pkg/internal/manifest"
	"github.com/wskctl/wskctl/pkg/internal/manifest/aio"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
	"github.com/wskctl/wskctl/pkg/internal/textfile"
)

// aioSettings are the settings of Adobe's aio, as they apply to one project.
type aioSettings struct {
	// These are the user's.
	variables, global aio.Layer
	// These may have come with the repository.
	envFile, local aio.Layer
	// ownEnvFile says that envFile is the selected environment's, and is the project's own.
	ownEnvFile bool
	// all has the four layers.
	all aio.Layers
}

// aioGlobalFile returns the path of the file in which aio login leaves its token.
func aioGlobalFile() string {
	if path := os.Getenv("AIO_CONFIG_FILE"); path != "" {
		return path
	}
	if directory := os.Getenv("XDG_CONFIG_HOME"); directory != "" {
		return filepath.Join(directory, "aio")
	}
	if home, err := os.UserHomeDir(); err == nil {
		return filepath.Join(home, ".config", "aio")
	}
	return ""
}

// AioSettings returns a lookup in aio's global file, which it reads at its first use. A broken
// file has no settings here, and FindAioTarget reports it.
func AioSettings() func(key string) string {
	read := sync.OnceValues(func() (aio.Layer, error) { return readAioFile(aioGlobalFile()) })
	return func(key string) string {
		layer, _ := read()
		setting, _ := layer.Get(key)
		return setting.Value
	}
}

// readAioSettings reads the settings for the project in root. With an error, it still returns those that it could read.
func (e Environment) readAioSettings(
	ctx context.Context, root string, selected *environment.Selection, needsKey bool,
) (*aioSettings, error) {
	s := &aioSettings{}
	for _, variable := range e.Environ {
		name, value, _ := strings.Cut(variable, "=")
		s.variables.AddVariable(name, aio.Setting{Value: value, Source: name})
	}
	var envErr, localErr, globalErr error
	s.local, localErr = readAioFile(filepath.Join(root, aio.LocalFile))
	s.global, globalErr = readAioFile(e.AioFile)
	if selected.Name == "" {
		s.all = aio.Layers{&s.variables, &s.envFile, &s.local, &s.global}
		name := cmp.Or(selected.EnvFile, filepath.Join(root, aio.EnvFile))
		data, err := readOptional(name)
		envErr = cmp.Or(err, s.parseEnvFile(name, data))
	} else {
		// An environment's key comes before the user's, as it does for WHISK_AUTH.
		s.all = aio.Layers{&s.envFile, &s.variables, &s.local, &s.global}
		if needsKey {
			file, err := selected.Credentials(ctx)
			s.ownEnvFile = file.Own
			envErr = cmp.Or(err, s.parseEnvFile(file.Name, file.Data))
		}
	}
	return s, cmp.Or(envErr, localErr, globalErr)
}

func (s *aioSettings) parseEnvFile(name string, data []byte) error {
	file := manifest.ParseEnvFile(name, data, resource.NodeEnv)
	s.envFile.Name = name
	// Names may differ only in case, and then the later wins.
	byLine := func(a, b string) int { return file.Variables[a].Line - file.Variables[b].Line }
	for _, name := range slices.SortedFunc(maps.Keys(file.Variables), byLine) {
		variable := file.Variables[name]
		s.envFile.AddVariable(name, aio.Setting{Value: variable.Value, Source: name + " in " + file.At(variable.Line).String()})
	}
	return file.Diagnostics.Errors().Err()
}

// readAioFile reports a broken file, where aio skips it. That would lose the token, or the name of a Production workspace.
func readAioFile(name string) (aio.Layer, error) {
	data, err := readOptional(name)
	if err != nil {
		return aio.Layer{}, err
	}
	var diags diag.List
	text, err := textfile.Normalize(data)
	if err := cmp.Or(err, textfile.Placeholder(data)); err != nil {
		diags.Errorf(diag.Unreadable, diag.Position{File: name}, "aio's settings cannot be read: %v", err)
		return aio.Layer{}, diags.Err()
	}
	root, invalid := aio.Parse(text)
	if invalid != nil {
		diags.Errorf(diag.Syntax, diag.Position{File: name, Line: invalid.Line}, "aio's settings cannot be read: %v", invalid)
	}
	return aio.Layer{Name: name, Root: root}, diags.Err()
}

// readOptional returns nothing for a file that does not exist.
func readOptional(name string) ([]byte, error) {
	// Python's virtual environments are often called .env.
	if info, err := os.Stat(name); name == "" || name == os.DevNull || err == nil && info.IsDir() {
		return nil, nil
	}
	var diags diag.List
	data, err := environment.ReadRegularFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		diags.Errorf(diag.Unreadable, diag.Position{File: name}, "cannot be read: %v", err).Advisef("check the path and its permissions")
	}
	return data, diags.Err()
}

// isUsers reports whether a layer is the user's own, which no repository can change.
func (s *aioSettings) isUsers(layer *aio.Layer) bool {
	return layer == &s.variables || layer == &s.global
}

func fromAio(s aio.Setting) setting { return newSetting(strings.TrimSpace(s.Value), s.Source) }

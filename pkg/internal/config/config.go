// Package config finds the server to call and the credentials for it, in the
// flags, the environment, a .wskprops file, wskctl.config.yaml, aio's settings, a manifest or a running sandbox.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
)

// ErrNoTarget reports that the host or the credentials are set nowhere.
var ErrNoTarget = errors.New("no OpenWhisk to talk to")

// Flags has the values of the command-line flags of the same names.
type Flags struct {
	APIHost, Auth, Token string
	Config               string
	CACert, Cert, Key    string
	Insecure             bool
}

// Environment is where the settings that no flag gives are looked for.
type Environment struct {
	// Getenv may be nil, and then no variable is set.
	Getenv   func(name string) string
	ReadFile func(path string) ([]byte, error)
	// Home is the directory that holds .wskprops. If it is empty, only a file that the user names is read.
	Home string
	// Environ has all the variables, and AioFile is the path of aio's global settings. Only an App Builder project needs them.
	Environ []string
	AioFile string
}

// ProcessEnvironment returns the environment of this process.
func ProcessEnvironment() Environment {
	env := Environment{Getenv: os.Getenv, ReadFile: ReadFile, Environ: os.Environ(), AioFile: aioGlobalFile()}
	if !PropertiesDisabled() {
		env.Home, _ = os.UserHomeDir() // A user without a home has no ~/.wskprops.
	}
	return env
}

// ReadFile is os.ReadFile for a file of settings or certificates. It gives up on one that has no end,
// as a repository's settings can name any path.
func ReadFile(path string) ([]byte, error) {
	const limit = 16 << 20
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if len(data) > limit {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, limit>>20)
	}
	return data, err
}

// PropertiesDisabled reports whether WSK_CONFIG_FILE is set and empty, which to wsk means no file at all.
func PropertiesDisabled() bool {
	path, set := os.LookupEnv("WSK_CONFIG_FILE")
	return set && path == ""
}

// FindTarget takes each setting from the flags, else the environment, else the
// properties file. With a bearer token, the key is optional.
func FindTarget(flags Flags, env Environment) (openwhisk.Target, error) {
	found := flags.settings().or(env.settings())

	// A file that is not needed is not read. So a broken one cannot get in the
	// way, and a run with a host and a token does not pick up another server's key.
	var file properties
	if found.host.value == "" || !found.hasCredentials() || flags.Config != "" {
		var err error
		file, err = findProperties(flags.Config, env)
		if err != nil {
			return openwhisk.Target{}, err
		}
	}
	found = found.or(file.settings())
	if err := checkComplete(found.host, cmp.Or(found.key, found.token), file); err != nil {
		return openwhisk.Target{}, err
	}
	return env.newTarget(found)
}

// FindManifestTarget is FindTarget with a manifest's host and key ranked after the
// flags and before the rest, as wskdeploy has it. The manifest's key goes only to the
// server that the manifest names, and that server gets none of the user's credentials.
func FindManifestTarget(d entity.Destination, flags Flags, env Environment) (openwhisk.Target, error) {
	if d.Key.Text == "" || flags.Auth != "" {
		return FindTarget(flags, env)
	}
	merged := flags
	merged.Auth = d.Key.Text
	target, err := FindTarget(merged, env)
	if d.Host.Text != "" && (err != nil || !openwhisk.SameHost(target.Host, d.Host.Text)) {
		if flags.APIHost != "" || d.Key.FromVariable {
			return FindTarget(flags, env)
		}
		merged.APIHost = d.Host.Text
		target, err = FindTarget(merged, env)
		target.HostSource = d.Host.Position.String()
		target.GatewayToken = ""
		target.Token = ""
	}
	target.KeySource = d.Key.Position.String()
	return target, err
}

func checkComplete(host, credential setting, file properties) error {
	var missing []string
	path := cmp.Or(file.path, ".wskprops")
	if host.value == "" {
		missing = append(missing, "the API host (--apihost, WHISK_APIHOST, or APIHOST in "+path+")")
	}
	if credential.value == "" {
		missing = append(missing, "the key (--auth, WHISK_AUTH, or AUTH in "+path+")")
	}
	if missing == nil {
		return nil
	}
	return fmt.Errorf("%w%s: set %s", ErrNoTarget, file.skipNotice, strings.Join(missing, " and "))
}

func (e Environment) variable(name string) setting {
	if e.Getenv == nil {
		return setting{}
	}
	return newSetting(e.Getenv(name), name)
}

// read returns the contents of the file that a setting names, or nil if it names none.
func (e Environment) read(file setting) ([]byte, error) {
	if file.value == "" {
		return nil, nil
	}
	data, err := e.ReadFile(file.value)
	if err != nil {
		return nil, fmt.Errorf("reading the file from %s: %w", file.source, err)
	}
	return data, nil
}

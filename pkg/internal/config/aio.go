package config

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/environment"
	"github.com/wskctl/wskctl/pkg/internal/manifest"
	"github.com/wskctl/wskctl/pkg/internal/manifest/aio"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
)

// These are the keys of aio's settings.
const (
	aioHost      = "runtime.apihost"
	aioKey       = aio.KeyAuth
	aioNamespace = "runtime.namespace"
	aioWorkspace = "project.workspace.name"
)

const adobeHost = "https://" + entity.AdobeDomain

// IsAppBuilderProject reports whether a directory is the root of an App Builder project.
func IsAppBuilderProject(ctx context.Context, root string) bool {
	format := manifest.NewReader(os.DirFS(root), ".").Detect(ctx, ".")
	return manifest.Platform(format) == entity.AdobeVendor
}

// FindAioTarget finds the target of the App Builder project in root. aio's settings rank after the flags,
// the environment's own places and wskctl's variables, and before ~/.wskprops. The project's files may
// name a server, so a key goes only to the one beside it, to Adobe's, or to one that the user has named.
func FindAioTarget(
	ctx context.Context, flags Flags, env Environment, selected *environment.Selection, root string,
) (openwhisk.Target, Workspace, error) {
	given := flags.settings()
	if selected.Name == "" {
		given = given.or(env.settings())
	}
	isComplete := given.hasCredentials() && given.host.value+selected.APIHost != ""
	namesFile := selected.Name == "" && flags.Config+env.variable("WSK_CONFIG_FILE").value != ""
	// Even a run that needs none of the settings must know a Production workspace.
	s, err := env.readAioSettings(ctx, root, selected, !isComplete)
	var target openwhisk.Target
	switch {
	case isComplete, namesFile:
		target, err = findWithoutAio(ctx, flags, env, selected)
	case err != nil:
	case s.all.Get(aioKey).Value+s.all.Get(aioHost).Value == "":
		target, err = findWithoutAio(ctx, flags, env, selected)
		if errors.Is(err, ErrNoTarget) {
			err = fmt.Errorf("%w, or have aio app use write %s", err, s.envFile.Name)
		}
	default:
		target, err = s.findTarget(ctx, flags, env, selected)
	}
	if err != nil {
		return openwhisk.Target{}, Workspace{}, err
	}
	workspace := s.workspace(target, selected, root)
	if isAdobesDeployService(target.Host) {
		return target, workspace, diag.Advise(
			fmt.Errorf("%s names Adobe's deploy service, at which no function answers", target.HostSource),
			"name %s; with the key and the token of aio's settings, writes go through the service", entity.AdobeDomain)
	}
	if workspace.ownsKey && target.Token == "" {
		workspace.SignIn, err = s.signIn(&target, flags, env)
	}
	return target, workspace, err
}

func findWithoutAio(ctx context.Context, flags Flags, env Environment, selected *environment.Selection) (openwhisk.Target, error) {
	if selected.Name == "" {
		return FindTarget(flags, env)
	}
	return FindEnvironmentTarget(ctx, flags, env, selected)
}

func (s *aioSettings) findTarget(
	ctx context.Context, flags Flags, env Environment, selected *environment.Selection,
) (openwhisk.Target, error) {
	trusted := []string{adobeHost, env.settings().host.value}
	for _, layer := range s.all {
		if s.isUsers(layer) {
			trusted = append(trusted, hostIn(layer).value)
		}
	}
	trusted = slices.DeleteFunc(trusted, func(host string) bool { return host == "" })

	var more morePlaces
	chosen := flags.settings()
	if selected.Name == "" {
		// Nobody has selected the server of the project's files, so it gets no key from the flags either.
		more.first = []place{{settings: settings{key: chosen.key, token: chosen.token}, hostHint: "WHISK_APIHOST", otherHosts: trusted}}
		chosen.key = setting{}
		chosen.token = setting{}
	}
	// Only the first layer's key counts, even if it is empty: a key that CI failed to inject must not select another.
	key, keyLayer := s.all.Find(aioKey)
	for _, layer := range s.all {
		p := place{settings: settings{host: hostIn(layer)}, hostHint: s.hostHint(layer), otherHosts: trusted}
		if layer == keyLayer {
			p.key = fromAio(key)
		}
		if layer == &s.envFile && selected.Name != "" {
			p.anyHost = s.ownEnvFile
			more.first = append(more.first, p)
		} else {
			more.afterVariables = append(more.afterVariables, p)
		}
	}
	more.afterVariables = append(more.afterVariables, place{settings: settings{host: setting{adobeHost, "aio's default"}}})
	return findEnvironmentTarget(ctx, chosen, flags.Config, env, selected, more)
}

// hostIn returns the server that a layer names. The deploy service stands for the server behind it.
func hostIn(layer *aio.Layer) setting {
	host, _ := layer.Get(aioHost)
	if isAdobesDeployService(host.Value) {
		host.Value = adobeHost
	}
	return fromAio(host)
}

func (s *aioSettings) hostHint(layer *aio.Layer) string {
	switch layer {
	case &s.variables:
		return "AIO_RUNTIME_APIHOST"
	case &s.envFile:
		return "AIO_RUNTIME_APIHOST in " + layer.Name
	default:
		return aioHost + " in " + layer.Name
	}
}

package config

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/environment"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
)

// place is somewhere that may name a server and hold credentials.
type place struct {
	settings

	// hostHint says how to name a server there.
	hostHint string
	// anyHost says that the credentials were given for this run or this environment. They may go
	// to its server if they have no other beside them.
	anyHost bool
	// otherHosts are the servers that the credentials may go to if they have none beside them.
	otherHosts []string
	// notice says why a place holds nothing, for the error about a missing key.
	notice string
}

// mayReach reports whether the place's credentials may be sent to a server that the repository may have chosen.
func (p place) mayReach(host string) bool {
	if p.host.value == "" {
		return p.anyHost || slices.ContainsFunc(p.otherHosts, func(other string) bool { return isSameServer(other, host) })
	}
	return isSameServer(p.host.value, host)
}

// morePlaces are those that a format adds, by their rank.
type morePlaces struct{ first, afterVariables []place }

// isSameServer reports whether a host is the trusted one, and is not reached less securely.
func isSameServer(trusted, host string) bool {
	return openwhisk.SameHost(trusted, host) && (isPlainHTTP(trusted) || !isPlainHTTP(host))
}

func isPlainHTTP(host string) bool {
	return strings.HasPrefix(strings.ToLower(strings.TrimSpace(host)), "http://")
}

// FindEnvironmentTarget is FindTarget for an environment of wskctl.config.yaml. That file comes with
// a repository, which must not be able to take the user's credentials by naming a server of its own.
// So they go only to the server that is named beside them, or by the flags.
func FindEnvironmentTarget(ctx context.Context, flags Flags, env Environment, selected *environment.Selection) (openwhisk.Target, error) {
	return findEnvironmentTarget(ctx, flags.settings(), flags.Config, env, selected, morePlaces{})
}

// CompleteTarget is FindEnvironmentTarget for a caller that has part of a target in place of flags.
func CompleteTarget(
	ctx context.Context, given openwhisk.Target, env Environment, selected *environment.Selection,
) (openwhisk.Target, error) {
	found, err := findEnvironmentTarget(ctx, settings{
		host:  newSetting(given.Host, given.HostSource),
		key:   newSetting(string(given.Key), given.KeySource),
		token: newSetting(string(given.Token), given.TokenSource),
	}, "", env, selected, morePlaces{})
	found.TrustRemedy = given.TrustRemedy
	found.InsecureRemedy = given.InsecureRemedy
	found.Insecure = given.Insecure
	found.MaxCodeSize = given.MaxCodeSize
	if given.CA != nil {
		found.CA = given.CA
	}
	if given.ClientCert != nil {
		found.ClientCert = given.ClientCert
		found.ClientKey = given.ClientKey
	}
	return found, err
}

// findEnvironmentTarget starts from what the user chose for this run, which may include a properties file.
func findEnvironmentTarget(
	ctx context.Context, chosen settings, userFile string, env Environment, selected *environment.Selection, more morePlaces,
) (openwhisk.Target, error) {
	confirmed := chosen.host.value != ""
	if confirmed {
		if err := selected.CheckHost(chosen.host.value, chosen.host.source); err != nil {
			return openwhisk.Target{}, err
		}
	}
	chosen.host = cmp.Or(chosen.host, newSetting(selected.APIHost, selected.Source("apihost")))
	chosen.ca = cmp.Or(chosen.ca, newSetting(selected.CACert, selected.Source("cacert")))
	places, err := findPlaces(ctx, chosen, userFile, env, selected, more)
	if err != nil {
		return openwhisk.Target{}, err
	}

	var notices strings.Builder
	for _, p := range places {
		chosen.host = cmp.Or(chosen.host, p.host)
		notices.WriteString(p.notice)
	}
	var withheld *place
	for _, p := range places {
		if withheld != nil {
			// The first key decides, so that a mistake in one place does not select the key of another.
			p.key = setting{}
		}
		switch {
		case confirmed, p.mayReach(chosen.host.value):
			chosen = chosen.or(p.settings)
		case withheld == nil && chosen.key.value == "" && p.hasCredentials():
			withheld = &p
		}
	}
	switch {
	case chosen.host.value == "":
		return openwhisk.Target{}, incomplete(selected, "server"+notices.String(), "give it an apihost")
	case chosen.hasCredentials():
		return env.newTarget(chosen)
	case withheld != nil:
		return openwhisk.Target{}, withheldError(*withheld, chosen.host, selected)
	case selected.Name == "":
		return openwhisk.Target{}, fmt.Errorf("%w: %s names a server, but no key is set; have aio app use write .env, or pass --auth",
			ErrNoTarget, chosen.host.source)
	default:
		return openwhisk.Target{}, incomplete(selected, "key"+notices.String(),
			"set WHISK_AUTH in its env file, name a file with properties, or set both WHISK_APIHOST and WHISK_AUTH")
	}
}

// findPlaces returns the places in order of precedence. It reads no file, and runs no command, whose settings are not needed.
func findPlaces(
	ctx context.Context, known settings, userFile string, env Environment, selected *environment.Selection, more morePlaces,
) ([]place, error) {
	var places []place
	var err error
	add := func(needed bool, read func() (place, error)) {
		if needed && err == nil {
			var p place
			p, err = read()
			places = append(places, p)
			known = known.or(p.settings)
		}
	}
	readUserFile := func() (place, error) {
		file, err := findProperties(userFile, env)
		return file.place(), err
	}
	addAll := func(given []place) {
		for _, p := range given {
			add(true, func() (place, error) { return p, nil })
		}
	}
	lacksKey := func() bool { return known.host.value == "" || known.key.value == "" }

	add(userFile != "", readUserFile)
	add(lacksKey() && selected.Name != "", func() (place, error) { return envFilePlace(ctx, selected) })
	addAll(more.first)
	add(lacksKey() && userFile == "" && selected.Properties != "", func() (place, error) { return propertiesPlace(selected) })
	addAll([]place{{settings: env.settings(), hostHint: "WHISK_APIHOST"}})
	addAll(more.afterVariables)
	add(userFile == "" && (known.host.value == "" || !known.hasCredentials()), readUserFile)
	return places, err
}

func (p properties) place() place {
	return place{settings: p.settings(), hostHint: "APIHOST in " + p.path, notice: p.skipNotice}
}

func propertiesPlace(selected *environment.Selection) (place, error) {
	data, err := selected.ReadFile("properties", selected.Properties)
	if err != nil {
		return place{}, err
	}
	file, err := parseProperties(selected.Properties, data)
	return file.place(), err
}

func envFilePlace(ctx context.Context, selected *environment.Selection) (place, error) {
	file, err := selected.Credentials(ctx)
	if err != nil {
		return place{}, err
	}
	if file.Missing {
		return place{notice: fmt.Sprintf(" (%s does not exist)", file.Name)}, nil
	}
	var diags diag.List
	found := variableSettings(func(name string) setting {
		variable, set := file.Variables[name]
		if set && variable.Value == "" && name == keyVariable {
			// A key that CI failed to inject must not fall back to a developer's own.
			diags.Errorf(diag.MissingField, file.At(variable.Line), "%s is empty", name).Advisef("give it a value, or remove the line")
		}
		return newSetting(variable.Value, fmt.Sprintf("%s in %s", name, file.At(variable.Line)))
	})
	return place{settings: found, hostHint: "WHISK_APIHOST in " + file.Name, anyHost: file.Own}, diags.Err()
}

func incomplete(selected *environment.Selection, what, remedy string) error {
	var diags diag.List
	diags.Errorf(diag.MissingField, selected.Origin.Position, "the environment %s has no %s", selected.Name, what).Advisef("%s", remedy)
	return diags.Err()
}

func withheldError(p place, host setting, selected *environment.Selection) error {
	reason := "no server is named beside it"
	if p.host.value != "" {
		reason = p.host.source + " names another server"
	}
	at := selected.Origin.At("apihost")
	chooser := "the server of the environment " + selected.Name
	owner := "environment"
	if selected.Name == "" {
		at = diag.Position{}
		chooser = "the server from " + host.source
		owner = "project"
	}
	var diags diag.List
	diags.Errorf(diag.WrongTarget, at, "%s is not sent to %s, %s, as %s", cmp.Or(p.key, p.token).source, describeHost(host), chooser, reason).
		Advisef("if it is meant for that server, say so with %s", p.hostHint).
		Offer("confirm the server", diag.OptionHost).
		Advisef("give the %s a key of its own", owner)
	return diags.Err()
}

func describeHost(host setting) string {
	return openwhisk.DescribeHost(entity.Setting{Text: host.value})
}

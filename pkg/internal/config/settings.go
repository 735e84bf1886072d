package config

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
)

const (
	keyVariable         = "WHISK_AUTH"
	gatewayTokenSetting = "APIGW_ACCESS_TOKEN"
)

// setting is a value, and the place that it came from. A setting without a value
// is the zero setting, so cmp.Or picks the first that has one.
type setting struct{ value, source string }

func newSetting(value, source string) setting {
	if value == "" {
		return setting{}
	}
	return setting{value, source}
}

func (s setting) credential() entity.Key { return entity.Key(strings.TrimSpace(s.value)) }

// settings is what one place, or several together, say about the server.
type settings struct {
	host, key, token, gatewayToken setting
	// These three name files.
	ca, cert, certKey setting
	insecure          bool
}

func (s settings) hasCredentials() bool { return s.key.value+s.token.value != "" }

// or fills in what s lacks from a place that ranks lower.
func (s settings) or(lower settings) settings {
	return settings{
		host:         cmp.Or(s.host, lower.host),
		key:          cmp.Or(s.key, lower.key),
		token:        cmp.Or(s.token, lower.token),
		gatewayToken: cmp.Or(s.gatewayToken, lower.gatewayToken),
		ca:           cmp.Or(s.ca, lower.ca),
		cert:         cmp.Or(s.cert, lower.cert),
		certKey:      cmp.Or(s.certKey, lower.certKey),
		insecure:     s.insecure || lower.insecure,
	}
}

func (f Flags) settings() settings {
	return settings{
		host:     newSetting(f.APIHost, "--apihost"),
		key:      newSetting(f.Auth, "--auth"),
		token:    newSetting(f.Token, "--token"),
		ca:       newSetting(f.CACert, "--cacert"),
		cert:     newSetting(f.Cert, "--cert"),
		certKey:  newSetting(f.Key, "--key"),
		insecure: f.Insecure,
	}
}

func (e Environment) settings() settings { return variableSettings(e.variable) }

func variableSettings(variable func(name string) setting) settings {
	return settings{
		host:         variable("WHISK_APIHOST"),
		key:          variable(keyVariable),
		token:        variable("WHISK_TOKEN"),
		gatewayToken: variable(gatewayTokenSetting),
	}
}

func (p properties) settings() settings {
	return settings{
		host:         p.values["APIHOST"],
		key:          p.values["AUTH"],
		gatewayToken: p.values[gatewayTokenSetting],
		cert:         p.values["CERT"],
		certKey:      p.values["KEY"],
	}
}

// newTarget reads the files that the settings name.
func (e Environment) newTarget(s settings) (openwhisk.Target, error) {
	ca, caErr := e.read(s.ca)
	cert, certErr := e.read(s.cert)
	certKey, keyErr := e.read(s.certKey)
	if ca != nil && !x509.NewCertPool().AppendCertsFromPEM(ca) {
		caErr = fmt.Errorf("%s, the file from %s, holds no certificate; it must be in PEM", s.ca.value, s.ca.source)
	}
	return openwhisk.Target{
		Host: s.host.value, HostSource: s.host.source,
		Key: s.key.credential(), KeySource: s.key.source,
		Token: openwhisk.Token(s.token.credential()), TokenSource: s.token.source,
		GatewayToken: s.gatewayToken.credential(),
		CA:           ca, ClientCert: cert, ClientKey: certKey, Insecure: s.insecure,
		ClientCertSource: s.cert.source,
		TrustRemedy:      "name its CA with --cacert, or skip the check with --insecure",
		InsecureRemedy:   "skip the check with --insecure (-i)",
	}, errors.Join(caErr, certErr, keyErr)
}

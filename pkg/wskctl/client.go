package wskctl

import (
	"errors"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/environment"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
)

// Config names a server and the credentials for one of its namespaces. It takes
// precedence over any server, key or namespace that a manifest names.
type Config struct {
	// APIHost is a host name or a URL, which may have a path. The default scheme is https.
	APIHost string
	// Auth is the namespace's key, in the form "uuid:key".
	Auth string
	// Token is a bearer token, which is sent in place of the key. Either Auth or
	// Token must be set. Whatever needs the key itself, such as a feed, reports the
	// code "missing-key" if only Token is set.
	Token string

	// CACert holds certificate authorities to trust, in PEM.
	CACert []byte
	// ClientCert and ClientKey are a client certificate and its private key, in PEM.
	ClientCert, ClientKey []byte
	// Insecure skips the verification of the server's certificate.
	Insecure bool
	// MaxCodeSize is the server's limit on a function's code, in bytes. Zero means the platform's default.
	MaxCodeSize int64
}

// Client plans and applies changes in one namespace. It is safe for concurrent use.
type Client struct {
	client *openwhisk.Client
	engine *engine.Engine
	// environment is the zero Selection unless the client came from an Environment.
	environment *environment.Selection
}

// NewClient checks the configuration and returns a client. It sends no request.
func NewClient(config Config) (*Client, error) {
	return newClient(config.target(), &environment.Selection{})
}

func newClient(target openwhisk.Target, selected *environment.Selection) (*Client, error) {
	if target.Host == "" || target.Key == "" && target.Token == "" {
		return nil, newError(diag.Advise(errors.New("the server or its credentials are missing"),
			"set Config.APIHost, and Config.Auth or Config.Token"))
	}
	client, err := openwhisk.New(target, openwhisk.Options{})
	if err != nil {
		return nil, newError(err)
	}
	return &Client{client: client, engine: engine.New(client), environment: selected}, nil
}

func (c Config) target() openwhisk.Target {
	return openwhisk.Target{
		Host:        c.APIHost,
		HostSource:  "Config.APIHost",
		Key:         entity.Key(strings.TrimSpace(c.Auth)),
		KeySource:   "Config.Auth",
		Token:       openwhisk.Token(strings.TrimSpace(c.Token)),
		TokenSource: "Config.Token",
		CA:          c.CACert,
		ClientCert:  c.ClientCert,
		ClientKey:   c.ClientKey,
		Insecure:    c.Insecure,
		MaxCodeSize: c.MaxCodeSize,

		TrustRemedy:    "name its CA with Config.CACert, or skip the check with Config.Insecure",
		InsecureRemedy: "skip the check with Config.Insecure",
	}
}

// Close closes the client's idle connections.
func (c *Client) Close() { c.client.Close() }

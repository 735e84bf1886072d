package connection

import (
	"context"
	"fmt"
	"reflect"
	"strings"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/source"
)

// requestAttempts is low because the work queue retries too, and does so without occupying a worker.
const requestAttempts = 3

// Server is an OpenWhisk namespace, reached with one set of credentials.
type Server struct {
	Client    *openwhisk.Client
	Engine    *engine.Engine
	Namespace string
	// Catalog has the runtimes and limits that the last relist found.
	Catalog entity.Catalog

	// backedUp says that the operator's namespace has a copy of the credentials.
	backedUp bool
	// moved says that the Connection has had another address since the operator started.
	moved bool
}

// keyFingerprint changes with the key but not with the token, so rotating a token rewrites nothing.
func (s *Server) keyFingerprint() string { return s.Client.Key().Fingerprint() }

// These are the keys of a Connection's Secret.
const (
	authKey         = "auth"
	tokenKey        = "token"
	gatewayTokenKey = "APIGW_ACCESS_TOKEN"
	caKey           = "ca"
	clientCertKey   = "cert"
	clientKeyKey    = "key"
)

// readTarget returns the Connection's host with the credentials in its Secret.
func readTarget(ctx context.Context, in *controller.Inputs, spec v1alpha1.ConnectionSpec) (openwhisk.Target, error) {
	secret, err := in.Secret(ctx, spec.SecretRef.Name)
	target := newTarget(spec, secret)
	if err == nil && target.Key == "" && target.Token == "" {
		err = controller.Stalled(v1alpha1.ReasonInvalidCredentials,
			"%s has no key auth; put the OpenWhisk key, uuid:key, there, or a bearer token under the key token", target.KeySource)
	}
	return target, err
}

func newTarget(spec v1alpha1.ConnectionSpec, secret map[string][]byte) openwhisk.Target {
	text := func(key string) string { return strings.TrimSpace(string(secret[key])) }
	// The client takes nil for "not set", so an empty value must become nil.
	optional := func(key string) []byte { return append([]byte(nil), secret[key]...) }
	origin := fmt.Sprintf("Secret %q", spec.SecretRef.Name)
	return openwhisk.Target{
		Host: spec.APIHost, HostSource: "spec.apihost",
		Key: entity.Key(text(authKey)), KeySource: origin,
		Token: openwhisk.Token(text(tokenKey)), TokenSource: origin,
		GatewayToken: entity.Key(text(gatewayTokenKey)),
		Insecure:     spec.Insecure, InsecureRemedy: "set spec.insecure",
		CA: optional(caKey), TrustRemedy: "put its CA under the key ca of " + origin + ", or set spec.insecure",
		ClientCert: optional(clientCertKey), ClientKey: optional(clientKeyKey),
	}
}

// secretData is the inverse of newTarget.
func secretData(target openwhisk.Target) map[string][]byte {
	return map[string][]byte{
		authKey: []byte(target.Key), tokenKey: []byte(target.Token), gatewayTokenKey: []byte(target.GatewayToken),
		caKey: target.CA, clientCertKey: target.ClientCert, clientKeyKey: target.ClientKey,
	}
}

// connect returns a Server for the target. It reuses the client of the last one, which may be nil, if the target is the same.
func (c *Reconciler) connect(target openwhisk.Target, last *Server) (*Server, error) {
	if last != nil && reflect.DeepEqual(last.Client.Target(), target) {
		return new(*last), nil
	}
	whisk, err := c.newClient(target)
	if err != nil {
		return nil, err
	}
	if last == nil {
		return &Server{Client: whisk, Engine: engine.New(whisk)}, nil
	}
	return &Server{Client: whisk, Engine: last.Engine.WithClient(whisk), moved: last.moved}, nil
}

func (c *Reconciler) newClient(target openwhisk.Target) (*openwhisk.Client, error) {
	options := c.operator.Options
	return openwhisk.New(target, openwhisk.Options{
		Attempts:  requestAttempts,
		Policy:    source.BlockLocalAddresses(options.AllowedNetworks),
		UserAgent: options.UserAgent,
		TempDir:   options.TempDir,
	})
}

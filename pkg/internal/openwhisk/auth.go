package openwhisk

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/redact"
)

// Token is a bearer token. It may change at any time, so it is only ever sent in
// the Authorization header, and nothing that is stored depends on it.
type Token string

// String keeps the token out of formatted text.
func (Token) String() string { return entity.Redacted }

// GoString keeps the token out of %#v.
func (Token) GoString() string { return entity.Redacted }

// MarshalText keeps the token out of JSON and structured logs.
func (Token) MarshalText() ([]byte, error) { return []byte(entity.Redacted), nil }

// ErrNoKey says that a call needs the namespace's key, and the client has only a token.
var ErrNoKey = errors.New("the namespace's key is needed, and only a token was given")

// authorization checks the credentials, and returns the value of the Authorization header.
func (t Target) authorization() (string, error) {
	uuid, password, _ := strings.Cut(string(t.Key), ":")
	needsKey := t.Key != "" || t.Token == ""
	switch {
	case needsKey && (uuid == "" || password == "" || strings.ContainsAny(string(t.Key), " \t\r\n")):
		return "", diag.Advise(fmt.Errorf("the key from %s is not valid", t.KeySource), "it has the form uuid:key")
	case t.Token == "":
		return "Basic " + base64.StdEncoding.EncodeToString([]byte(t.Key)), nil
	case strings.ContainsFunc(string(t.Token), func(r rune) bool { return r <= ' ' || r > '~' }):
		return "", diag.Advise(fmt.Errorf("the token from %s is not valid", t.TokenSource), `give the token alone, without "Bearer" or spaces`)
	default:
		return "Bearer " + string(t.Token), nil
	}
}

// describeCredential names the credential that authenticates requests, and its source.
func (t Target) describeCredential() string {
	if t.Token != "" {
		return "the token from " + t.TokenSource
	}
	return "the key from " + t.KeySource
}

// requireKey returns ErrNoKey if the client has only a token. The purpose says
// what the key is needed for, such as "calling a feed".
func (c *Client) requireKey(purpose string) error {
	if c.target.Key != "" {
		return nil
	}
	return diag.Wrap(fmt.Errorf("%s: %w", purpose, ErrNoKey), diag.MissingKey,
		diag.Alternative{Text: "give the key too", Option: diag.OptionAuth})
}

// Redactor returns a redactor of the client's credentials and of the entities' secret values.
func (c *Client) Redactor(entities ...*entity.Entity) redact.Redactor {
	tokens := &entity.Entity{Parameters: entity.Values{
		"bearer":  {JSON: entity.String(string(c.target.Token)), Secret: true},
		"gateway": {JSON: entity.String(string(c.target.GatewayToken)), Secret: true},
	}}
	if service := c.target.DeployService; service != nil {
		tokens.Parameters["service"] = entity.Value{JSON: entity.String(string(service.Token)), Secret: true}
	}
	return redact.NewWithKey(c.target.Key, append([]*entity.Entity{tokens}, entities...)...)
}

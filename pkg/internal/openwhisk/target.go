package openwhisk

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// Target is a server and the credentials for it.
type Target struct {
	Host string
	// Key is the namespace's key. It signs marks, is handed to feeds and names the
	// API gateway's tenant. It also authenticates requests, unless there is a Token.
	Key entity.Key
	// Token, if set, authenticates every request, and makes the Key optional.
	Token Token
	// DeployService, if it is set, is a proxy of Host that takes the writes, with a token of its own.
	// Reads and invocations still go to Host, and every URL names that.
	DeployService *Target
	// HostSource, KeySource and TokenSource say where each setting came from, such as
	// the name of a flag, so that an error can name the setting to fix.
	HostSource  string
	KeySource   string
	TokenSource string
	// ClientCertSource says the same of the client certificate.
	ClientCertSource string
	// CredentialRemedy, if it is set, says what to do when the server rejects the credentials.
	CredentialRemedy string
	// TrustRemedy says how the user can get past an untrusted certificate.
	TrustRemedy string
	// InsecureRemedy says how to skip the check, for a certificate that no CA can make valid.
	InsecureRemedy string
	// GatewayToken is sent to the API gateway, if it is set.
	GatewayToken entity.Key
	// MaxCodeSize, if set, replaces the platform's limit on code as it is sent.
	MaxCodeSize int64

	Insecure bool
	// CA, ClientCert and ClientKey are in PEM.
	CA         []byte
	ClientCert []byte
	ClientKey  []byte
}

// CredentialSource says where the token or the key that authenticates requests came from.
func (t Target) CredentialSource() string {
	if t.Token != "" {
		return t.TokenSource
	}
	return t.KeySource
}

// origin checks the host and returns it as a URL without a trailing slash. A
// host with no scheme means https, as it does to wsk.
func (t Target) origin() (*url.URL, error) {
	text := strings.TrimSpace(t.Host)
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	origin, err := url.Parse(strings.TrimRight(text, "/"))
	// The value is not quoted: it may be a key put in the wrong place.
	if err != nil || origin.Hostname() == "" || origin.User != nil || origin.RawQuery != "" || origin.Fragment != "" ||
		origin.Scheme != "http" && origin.Scheme != "https" {
		return nil, diag.Advise(fmt.Errorf("the API host from %s is not valid", t.HostSource),
			"write host, host:port, or an http or https URL with no user or query")
	}
	return origin, nil
}

// IsValidHost reports whether a text can be an API host.
func IsValidHost(host string) bool {
	_, err := Target{Host: host}.origin()
	return err == nil
}

// SameHost reports whether two API hosts name one server, however they are written.
func SameHost(a, b string) bool {
	server := func(host string) string {
		origin, err := Target{Host: host}.origin()
		if err != nil {
			return host
		}
		defaultPort := map[string]string{"http": ":80", "https": ":443"}[origin.Scheme]
		return strings.ToLower(strings.TrimSuffix(origin.Host, defaultPort)) + origin.Path
	}
	return server(a) == server(b)
}

// DescribeHost returns a host in a form that is safe to print. An invalid one is not shown, since it
// may be a key in the wrong place.
func DescribeHost(host entity.Setting) string {
	if origin, err := (Target{Host: host.Text}).origin(); err == nil {
		return origin.String()
	}
	return "an invalid address"
}

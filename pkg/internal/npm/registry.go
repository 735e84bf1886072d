package npm

import (
	"errors"
	"net/url"
	"path"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/source"
)

// PublicRegistry is npm's own. In a lock file, it stands for whichever registry is configured.
const PublicRegistry = "https://" + publicHost

const publicHost = "registry.npmjs.org"

// Registry is a server that has packages.
type Registry struct {
	url *url.URL
	// token is sent only to the scheme, host and port of url.
	token string
}

// NewRegistry returns the registry at a URL. The token may be empty. No error quotes either.
func NewRegistry(address, token string) (*Registry, error) {
	parsed, err := source.ParseURL(strings.TrimSpace(address))
	if err != nil {
		return nil, err
	}
	token = strings.TrimSpace(token)
	if strings.ContainsFunc(token, func(c rune) bool { return c <= ' ' || c > '~' }) {
		return nil, diag.Advise(errors.New("the token has white space or other characters that no token has"), "give the token alone")
	}
	return &Registry{url: parsed, token: token}, nil
}

// serves reports whether a URL leads to the registry's server. A nil Registry serves none.
func (r *Registry) serves(address *url.URL) bool {
	return r != nil && address.Scheme == r.url.Scheme && strings.EqualFold(address.Hostname(), r.url.Hostname()) &&
		portOf(address) == portOf(r.url)
}

func portOf(address *url.URL) string {
	switch {
	case address.Port() != "":
		return address.Port()
	case address.Scheme == "https":
		return "443"
	default:
		return "80"
	}
}

// addressesOf returns the URLs at which a tarball may be. The next is tried only if one does not exist,
// since many a private registry has only its own packages. private may be nil.
func addressesOf(p Package, public, private *Registry) (addresses []*url.URL) {
	if locked, err := url.Parse(p.URL); err == nil && p.URL != "" && locked.Host != publicHost {
		return []*url.URL{locked}
	}
	// The path is never taken from the lock file, which could then call anything on the registry's server.
	tarball := p.Name + "/-/" + path.Base(p.Name) + "-" + p.Version + ".tgz"
	if private != nil {
		addresses = append(addresses, private.url.JoinPath(tarball))
	}
	if address := public.url.JoinPath(tarball); private == nil || address.String() != addresses[0].String() {
		addresses = append(addresses, address)
	}
	return addresses
}

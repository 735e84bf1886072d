// Package openwhisk is the only code that speaks HTTP to OpenWhisk. It handles
// credentials, TLS, paging and retries, and returns typed errors.
package openwhisk

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/redact"
)

const (
	// DefaultParallel is how many requests are in flight unless Options says otherwise.
	DefaultParallel = 32
	// maxCodeInFlight bounds the code being sent or fetched at one time.
	maxCodeInFlight = 64 << 20
)

// Options configures a Client. The zero value suits a command line.
type Options struct {
	// Parallel bounds the requests in flight.
	Parallel int
	// Attempts is how often a request is tried before a transient failure is returned.
	Attempts int
	// Backoff is the first delay between attempts. It doubles, up to 50 times as long.
	Backoff time.Duration
	// OnThrottle is called when an invocation starts to wait for the throttle.
	OnThrottle func()
	// OnWait is called with a sentence that names a long wait, and again while it lasts.
	OnWait func(message string)
	// Policy, if set, is asked before each connection, and refuses it with an error.
	Policy func(netip.AddrPort) error
	// Dial, if set, takes the place of the network and of Policy.
	Dial      func(ctx context.Context, network, address string) (net.Conn, error)
	UserAgent string
	// TempDir receives the files that hold code for a while. It defaults to the system's.
	TempDir string
}

// Client talks to one namespace of one server. It is safe for concurrent use.
type Client struct {
	target  Target
	options Options
	origin  *url.URL
	// authorization is the value of the Authorization header.
	authorization string
	// redactor hides the credentials in errors. It is built once, since every 404 makes an error.
	redactor  redact.Redactor
	transport *http.Transport
	library   library
	limiter   *limiter
	codeBytes *semaphore.Weighted
	clock     clock
	monitor   *monitor
	platform  entity.Platform
	namespace atomic.Pointer[string]
	// deployService, if it is set, takes the writes.
	deployService *Client
	// pageSize is the last size of a page that the server accepted.
	pageSize atomic.Int64
	// namespaceLock makes concurrent callers of Namespace share one request.
	namespaceLock *semaphore.Weighted
}

// New checks the target and makes a client. It sends nothing.
func New(target Target, options Options) (*Client, error) {
	origin, err := target.origin()
	if err != nil {
		return nil, err
	}
	authorization, err := target.authorization()
	if err != nil {
		return nil, err
	}
	options.Parallel = cmp.Or(options.Parallel, DefaultParallel)
	options.Attempts = cmp.Or(options.Attempts, 8)
	options.Backoff = cmp.Or(options.Backoff, 100*time.Millisecond)
	transport, err := newTransport(target, options)
	if err != nil {
		return nil, err
	}
	lib, err := newLibrary(transport, origin, cmp.Or(options.UserAgent, "wskctl"))
	if err != nil {
		return nil, fmt.Errorf("setting up the client: %w", err)
	}
	platform := entity.PlatformOf(origin.Hostname(), target.Key)
	platform.MaxCodeSize = cmp.Or(target.MaxCodeSize, platform.MaxCodeSize)
	c := &Client{
		target:        target,
		options:       options,
		origin:        origin,
		authorization: authorization,
		transport:     transport,
		library:       lib,
		platform:      platform,
		monitor:       &monitor{host: origin.String(), onWait: options.OnWait},
		limiter:       newLimiter(options.Parallel),
		codeBytes:     semaphore.NewWeighted(maxCodeInFlight),
		namespaceLock: semaphore.NewWeighted(1),
	}
	c.redactor = c.Redactor()
	c.deployService, err = c.newDeployService()
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Close closes the idle connections.
func (c *Client) Close() {
	c.transport.CloseIdleConnections()
	if c.deployService != nil {
		c.deployService.Close()
	}
}

// Host returns the server's URL, with its path if it has one and without a trailing slash.
func (c *Client) Host() string { return c.origin.String() }

// Target is the server and the credentials that the client was made with.
func (c *Client) Target() Target { return c.target }

// Key returns the namespace's key, which is empty if only a token was given.
func (c *Client) Key() entity.Key { return c.target.Key }

// Platform is what the server is known to do differently from Apache OpenWhisk.
func (c *Client) Platform() entity.Platform { return c.platform }

// Parallel is the bound on requests in flight.
func (c *Client) Parallel() int { return c.options.Parallel }

// Now is the time by the server's clock.
func (c *Client) Now() time.Time { return c.clock.now() }

// WebURL returns the URL of a web function in the namespace.
func (c *Client) WebURL(namespace string, name entity.Name) string {
	address := c.WebRoot(namespace) + "/" + escape(cmp.Or(name.Package, "default"), name.Base)
	// The server would take the end of a name such as a.json for an extension.
	if hasWebExtension(name.Base) {
		address += ".http"
	}
	return address
}

// WebURLOf is WebURL for a function that may have a domain of its own.
func (c *Client) WebURLOf(namespace string, function *entity.Entity) string {
	address := c.WebURL(namespace, function.Name)
	if c.platform.WebSubdomains && function.WebDomain != "" {
		return strings.Replace(address, "."+c.platform.Domain, "."+function.WebDomain, 1)
	}
	return address
}

// WebRoot returns the URL below which a namespace's web functions answer.
func (c *Client) WebRoot(namespace string) string {
	if c.platform.WebSubdomains {
		return "https://" + escape(namespace) + "." + c.platform.Domain + c.origin.EscapedPath() + "/api/v1/web"
	}
	return c.Host() + "/api/v1/web/" + escape(namespace)
}

// reserve waits until size more bytes of code may be in memory.
func (c *Client) reserve(ctx context.Context, size int64) (release func(), err error) {
	size = min(size, maxCodeInFlight)
	if err := c.codeBytes.Acquire(ctx, size); err != nil {
		return nil, context.Cause(ctx)
	}
	return func() { c.codeBytes.Release(size) }, nil
}

// Package controller serves OpenWhisk's HTTP API. Each handler makes the real
// controller's checks in the real controller's order, since the order decides
// which error a bad request gets.
package controller

import (
	"cmp"
	"crypto/subtle"
	"io"
	"math"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/wskctl/wskctl/pkg/sandbox/internal/alarms"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/apierror"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/gateway"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/invoker"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/jsonvalue"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/model"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/runner"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/store"
)

const (
	// bodyAllowance is how much larger than the largest code a request may be.
	bodyAllowance = 2 * model.MiB
	maxURIBytes   = 8 << 10
	// maxBlockingWait is how long a caller can wait for an activation.
	maxBlockingWait = time.Minute

	activationIDHeader = "X-Openwhisk-Activation-Id"
)

// Config holds the keys and the limits of a sandbox.
type Config struct {
	// Keys all belong to the one namespace. Web actions run with the first.
	Keys                 []string
	InvocationsPerMinute int
	FiresPerMinute       int
	MaxListLimit         int
	Platform             *model.Platform
	// NoThrottle lifts the limits on calls a minute and on invocations in flight.
	NoThrottle bool
	// Cipher encrypts the parameters of actions and packages, unless it is nil.
	Cipher *model.Cipher
	// Pool runs the actions. The controller closes it.
	Pool *runner.Pool
}

// Controller is the http.Handler of one sandbox.
type Controller struct {
	keys        []string
	platform    *model.Platform
	cipher      *model.Cipher
	db          *store.Store
	activations *store.Activations
	invoker     *invoker.Invoker
	alarms      *alarms.Feed
	gateway     gateway.Gateway
	invocations *throttle
	fires       *throttle
	maxPageSize int
}

// reply is a response: JSON if there is a value, and otherwise the raw bytes.
type reply struct {
	status int
	value  any
	raw    []byte
}

// New returns a controller whose namespace is empty.
func New(config Config) *Controller {
	c := &Controller{
		keys:        config.Keys,
		platform:    config.Platform,
		cipher:      config.Cipher,
		db:          store.New(sharedEntities(config.Platform)...),
		activations: &store.Activations{},
		invocations: &throttle{allowed: config.InvocationsPerMinute, lifted: config.NoThrottle},
		fires:       &throttle{allowed: config.FiresPerMinute, lifted: config.NoThrottle},
		maxPageSize: config.MaxListLimit,
	}
	c.alarms = alarms.New(alarmsPlatform{c})
	maxInFlight := config.Platform.MaxInFlight
	if config.NoThrottle {
		maxInFlight = math.MaxInt
	}
	c.invoker = invoker.New(c.db, c.activations, c.invokeShared, config.Pool, config.Cipher, maxInFlight)
	return c
}

// Close stops the alarms and the actions.
func (c *Controller) Close() error {
	c.alarms.Close()
	return c.invoker.Close()
}

// ServeHTTP serves the controller and the gateway on one host. A gateway's path has a tenant
// where the controller's has the API version.
func (c *Controller) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !strings.HasPrefix(r.URL.Path, "/api/v1/") {
		if address, ok := gateway.ParseAddress(r.URL.Path); ok {
			c.gateway.Serve(w, r, address, http.HandlerFunc(c.serve))
			return
		}
	}
	c.serve(w, r)
}

func (c *Controller) serve(w http.ResponseWriter, incoming *http.Request) {
	r := &request{
		Request:     incoming,
		platform:    c.platform,
		body:        http.MaxBytesReader(w, cmp.Or[io.ReadCloser](incoming.Body, http.NoBody), maxBodyBytes(c.platform)),
		replyHeader: w.Header(),
		caller: model.Caller{
			Key:           c.keyOf(incoming),
			APIHost:       apiHost(incoming),
			TransactionID: cmp.Or(incoming.Header.Get("X-Request-Id"), model.NewID()),
			Arrived:       time.Now(),
		},
	}
	w.Header().Set("X-Request-Id", r.caller.TransactionID)

	answer, err := c.route(r)
	if err != nil {
		apiErr := apierror.From(err)
		answer = reply{status: apiErr.Status, value: map[string]string{"error": apiErr.Message, "code": r.caller.TransactionID}}
	}
	// An I/O error from here on means that the client is gone. The body is drained first, or a
	// client that is still sending would see a broken connection instead of the reply.
	_, _ = io.Copy(io.Discard, r.body)
	if answer.value == nil {
		w.WriteHeader(answer.status)
		_, _ = w.Write(answer.raw)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(answer.status)
	_ = jsonvalue.Write(w, answer.value)
}

func maxBodyBytes(platform *model.Platform) int64 {
	return int64(platform.MaxCodeBytes) + bodyAllowance
}

// keyOf returns the request's key if it is valid, and otherwise "".
func (c *Controller) keyOf(r *http.Request) string {
	user, password, _ := r.BasicAuth()
	if key := user + ":" + password; c.isKey(key) {
		return key
	}
	return ""
}

func (c *Controller) isKey(candidate string) bool {
	return slices.ContainsFunc(c.keys, func(key string) bool { return subtle.ConstantTimeCompare([]byte(key), []byte(candidate)) == 1 })
}

// apiHost prefers the address that the request arrived at to its Host header. Otherwise a
// caller could set the header to make a web action send its key to another server.
func apiHost(r *http.Request) string {
	scheme := "http://"
	host := r.Host
	if r.TLS != nil {
		scheme = "https://"
	}
	if local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr); ok {
		host = strings.Replace(local.String(), "%", "%25", 1)
	}
	return scheme + host
}

// respondOK answers with the value, or with the error if it is not nil.
func respondOK(value any, err error) (reply, error) {
	return reply{status: http.StatusOK, value: value}, err
}

func (r *request) plainText(text string) (reply, error) {
	r.replyHeader.Set("Content-Type", "text/plain; charset=UTF-8")
	return reply{status: http.StatusOK, raw: []byte(text)}, nil
}

// Package sandbox is a stand-in for Apache OpenWhisk, for development and
// tests. It serves the management API from memory with the real server's rules,
// runs Node.js and Python actions, fires alarms and routes APIs.
//
// Actions run as child processes with the rights of the current user and no
// isolation, so whoever has the key can run anything. Do not expose a sandbox
// to a network or use it in production.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	"github.com/wskctl/wskctl/pkg/sandbox/internal/controller"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/model"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/runner"
)

// Options configure a Server. The zero value gives a random key and the limits
// that OpenWhisk ships with.
type Options struct {
	// Auth is the "uuid:key" of the namespace guest. Any two non-empty parts will do. If it is
	// empty, a random key is made.
	Auth string
	// ExtraAuth holds further keys of the same namespace, for trying key rotation.
	ExtraAuth []string
	// InvocationsPerMinute throttles actions; 0 means the platform's default, 60 on Apache.
	InvocationsPerMinute int
	// FiresPerMinute throttles triggers; 0 means the platform's default, 60 on Apache.
	FiresPerMinute int
	// MaxListLimit is the most rows that a page of a list may be asked to hold,
	// as whisk.query-limit.max-list-limit sets it; 0 means the platform's default.
	MaxListLimit int
	// Platform chooses the runtimes, limits and calling convention; empty means Apache.
	Platform Platform
	// NoThrottle lifts the limits on calls a minute and on invocations in flight.
	NoThrottle bool
	// EncryptParameters stores the parameters of actions and packages as ciphertext, which is then all that
	// a GET shows, as OpenWhisk does with whisk.parameter-storage set to aes-256.
	EncryptParameters bool
	// Inspect is the loopback address, such as "127.0.0.1:9229", at which a Node.js debugger can
	// attach to all Node.js actions at once. Port 0 picks a free one.
	Inspect string
	// SourcePath returns the absolute path of the file or directory that an action's code was read
	// from, or "". The action is named "name" or "package/name". Stack traces and breakpoints then
	// use the user's own files. It may be nil, and may be called from several goroutines.
	SourcePath func(action string) string
}

// Server is an OpenWhisk with one namespace, guest. It is an http.Handler, to
// be served at the root of a host, and is safe for concurrent use.
type Server struct {
	auth           string
	inspectAddress string
	controller     *controller.Controller
}

// New returns a server whose namespace is empty. Without Options.Inspect, it starts no
// goroutine or process and writes no file until an action is invoked.
func New(options Options) (*Server, error) {
	platform, known := model.FindPlatform(string(options.Platform))
	if !known {
		return nil, fmt.Errorf("sandbox: the platform %q is not one of %v", options.Platform, Platforms())
	}
	auth := options.Auth
	if auth == "" {
		auth = platform.KeyPrefix + randomKey()
	}
	keys := append([]string{auth}, options.ExtraAuth...)
	for i, key := range keys {
		if uuid, secret, _ := strings.Cut(key, ":"); uuid == "" || secret == "" {
			return nil, fmt.Errorf("sandbox: key %d of %d is not of the form UUID:KEY", i+1, len(keys))
		}
		if !strings.HasPrefix(key, platform.KeyPrefix) {
			return nil, fmt.Errorf("sandbox: key %d of %d must start with %s on %s", i+1, len(keys), platform.KeyPrefix, platform.Name)
		}
	}
	if options.InvocationsPerMinute < 0 || options.FiresPerMinute < 0 {
		return nil, errors.New("sandbox: a limit per minute cannot be negative")
	}
	if options.MaxListLimit < 0 {
		return nil, errors.New("sandbox: MaxListLimit cannot be negative")
	}
	var cipher *model.Cipher
	if options.EncryptParameters {
		var err error
		cipher, err = model.NewCipher()
		if err != nil {
			return nil, fmt.Errorf("sandbox: setting up encryption: %w", err)
		}
	}
	pool := runner.NewPool(runner.Config{Platform: &platform, SourcePath: options.SourcePath})
	inspectAddress, err := inspect(pool, options.Inspect)
	if err != nil {
		return nil, fmt.Errorf("sandbox: opening %s for a debugger: %w", options.Inspect, err)
	}
	return &Server{auth: auth, inspectAddress: inspectAddress, controller: controller.New(controller.Config{
		Keys:                 keys,
		InvocationsPerMinute: cmp.Or(options.InvocationsPerMinute, platform.CallsPerMinute),
		FiresPerMinute:       cmp.Or(options.FiresPerMinute, platform.FiresPerMinute),
		MaxListLimit:         cmp.Or(options.MaxListLimit, platform.MaxPageSize),
		Platform:             &platform,
		NoThrottle:           options.NoThrottle,
		Cipher:               cipher,
		Pool:                 pool,
	})}, nil
}

// inspect lets a debugger attach at the address, if there is one, and returns it with its port chosen.
func inspect(pool *runner.Pool, address string) (string, error) {
	if address == "" {
		return "", nil
	}
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return "", err
	}
	if host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return "", errors.New("a debugger needs no key and can run anything, so the address must be on loopback")
	}
	return pool.Inspect(context.Background(), address)
}

// ServeHTTP serves OpenWhisk's API.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.controller.ServeHTTP(w, r) }

// Auth returns the key of the namespace, as "uuid:key".
func (s *Server) Auth() string { return s.auth }

// InspectAddress returns the "host:port" at which a debugger can attach, or "" without
// Options.Inspect.
func (s *Server) InspectAddress() string { return s.inspectAddress }

// Close stops the alarms, kills the actions' processes and removes their files.
// Later invocations get status 503. Close may be called more than once.
func (s *Server) Close() error {
	if err := s.controller.Close(); err != nil {
		return fmt.Errorf("closing the sandbox: %w", err)
	}
	return nil
}

// randomKey returns a key of the shape that OpenWhisk issues.
func randomKey() string {
	id := model.NewID()
	return fmt.Sprintf("%s-%s-4%s-8%s-%s:%s%s", id[:8], id[8:12], id[13:16], id[17:20], id[20:], model.NewID(), model.NewID())
}

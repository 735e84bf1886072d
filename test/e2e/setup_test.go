package e2e

import (
	"context"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/wskctl/wskctl/pkg/sandbox"
	"github.com/wskctl/wskctl/test/internal/proxy"
	"github.com/wskctl/wskctl/test/internal/server"
)

// fixture is what one script runs against.
type fixture struct {
	ctx    context.Context
	server *server.Server
	proxy  *proxy.Proxy
	// awaited is how much of the transcript "await next" has got through.
	awaited int
}

type fixtureKey struct{}

func fixtureOf(ts *testscript.TestScript) *fixture { return ts.Value(fixtureKey{}).(*fixture) }

// realServer is held by the script that is using it.
var realServer sync.Mutex

func setUp(env *testscript.Env, options sandbox.Options) error {
	// Manifests are not looked for in dot-directories.
	home := filepath.Join(env.WorkDir, ".home")
	if err := os.Mkdir(home, 0o700); err != nil {
		return err
	}
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CACHE_HOME", "LocalAppData"} {
		env.Setenv(name, home)
	}

	ctx := context.Background()
	s, err := openServer(ctx, env, options)
	if err != nil {
		return err
	}
	w := &fixture{ctx: ctx, server: s, proxy: proxy.New(s.URL, s.Transport, 0)}
	env.Values[fixtureKey{}] = w
	env.Setenv("WHISK_AUTH", s.Auth)
	env.Setenv("NAMESPACE", s.Namespace)
	serveTokenGateway(env, w.proxy, s.Auth)
	serveDeployService(env, w.proxy, s.Auth, s.Namespace)
	return errors.Join(serveProxy(env, w.proxy, home), keepTranscript(env, home, s.Auth))
}

func openServer(ctx context.Context, env *testscript.Env, options sandbox.Options) (*server.Server, error) {
	if server.IsGiven() {
		realServer.Lock()
		env.Defer(realServer.Unlock)
	}
	s, err := server.OpenWith(ctx, options)
	if err != nil {
		return nil, err
	}
	env.Defer(func() {
		if err := s.Close(); err != nil {
			env.T().Fatal(err)
		}
	})
	return s, s.Empty(ctx)
}

func serveProxy(env *testscript.Env, handler http.Handler, home string) error {
	open := httptest.NewServer(handler)
	secure := httptest.NewUnstartedServer(handler)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0) // scripts fail handshakes on purpose
	secure.StartTLS()
	env.Defer(open.Close)
	env.Defer(secure.Close)

	ca := filepath.Join(home, "ca.pem")
	env.Setenv("WHISK_APIHOST", open.URL)
	env.Setenv("TLS_APIHOST", secure.URL)
	env.Setenv("CA", ca)
	return os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), 0o600)
}

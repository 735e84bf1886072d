package e2e

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/wskctl/wskctl/pkg/sandbox"
	"github.com/wskctl/wskctl/test/internal/proxy"
)

// world is what one script runs against.
type world struct {
	ctx    context.Context
	server *server
	proxy  *proxy.Proxy
	// awaited is how much of the transcript "await next" has got through.
	awaited int
}

type worldKey struct{}

func worldOf(ts *testscript.TestScript) *world { return ts.Value(worldKey{}).(*world) }

// realServer is held by the script that is using it.
var realServer sync.Mutex

func setUp(env *testscript.Env) error {
	// Manifests are not looked for in dot-folders.
	home := filepath.Join(env.WorkDir, ".home")
	if err := os.Mkdir(home, 0o700); err != nil {
		return err
	}
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CACHE_HOME", "LocalAppData"} {
		env.Setenv(name, home)
	}

	ctx := context.Background()
	s, err := openServer(ctx, env)
	if err != nil {
		return err
	}
	w := &world{ctx: ctx, server: s, proxy: proxy.New(s.url, s.client.Transport, 0)}
	env.Values[worldKey{}] = w
	env.Setenv("WHISK_AUTH", s.auth)
	env.Setenv("NAMESPACE", s.namespace)
	return errors.Join(serveProxy(env, w.proxy, home), keepTranscript(env, home, s.auth))
}

func openServer(ctx context.Context, env *testscript.Env) (*server, error) {
	apihost, auth := os.Getenv("WSKCTL_TEST_APIHOST"), os.Getenv("WSKCTL_TEST_AUTH")
	switch {
	case apihost == "":
		box, err := sandbox.New(sandbox.Options{})
		if err != nil {
			return nil, err
		}
		served := httptest.NewServer(box)
		env.Defer(func() {
			err := box.Close()
			served.Close()
			if err != nil {
				env.T().Fatal(err)
			}
		})
		apihost, auth = served.URL, box.Auth()
	case auth == "":
		return nil, errors.New("WSKCTL_TEST_APIHOST needs WSKCTL_TEST_AUTH")
	default:
		realServer.Lock()
		env.Defer(realServer.Unlock)
	}
	if !strings.Contains(apihost, "://") {
		apihost = "https://" + apihost
	}
	address, err := url.Parse(strings.TrimRight(apihost, "/"))
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		MaxIdleConnsPerHost: 64,
		TLSClientConfig:     &tls.Config{InsecureSkipVerify: os.Getenv("WSKCTL_TEST_INSECURE") == "1"},
	}
	env.Defer(transport.CloseIdleConnections)
	s := &server{url: address, auth: auth, client: &http.Client{Transport: transport, Timeout: patience}}
	if err := s.findNamespace(ctx); err != nil {
		return nil, err
	}
	return s, s.empty(ctx)
}

func serveProxy(env *testscript.Env, handler http.Handler, home string) error {
	open, secure := httptest.NewServer(handler), httptest.NewUnstartedServer(handler)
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

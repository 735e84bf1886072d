package operator_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// proxyKubernetes puts a handler in front of the API server, and returns the flag that sends an operator through it.
func (n *tenant) proxyKubernetes(front func(out http.ResponseWriter, r *http.Request, kubernetes http.Handler)) (flag string) {
	config, err := clientcmd.BuildConfigFromFlags("", cluster.OperatorKubeconfig)
	require.NoError(n, err)
	target, err := url.Parse(config.Host)
	require.NoError(n, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(out http.ResponseWriter, _ *http.Request, _ error) { out.WriteHeader(http.StatusBadGateway) }
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	proxy.Transport, err = rest.TransportFor(config)
	require.NoError(n, err)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) { front(out, r, proxy) }))
	n.Cleanup(server.Close)
	kubeconfig, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"proxy": {Server: server.URL}},
		Contexts:       map[string]*clientcmdapi.Context{"proxy": {Cluster: "proxy"}},
		CurrentContext: "proxy",
	})
	require.NoError(n, err)
	n.pod.AddFile("proxy", kubeconfig)
	return "--kubeconfig=proxy"
}

// watchBreaker stands in front of the API server, and breaks the watches of Functions.
type watchBreaker struct {
	// mu is held while the watches are broken, so that no new one can start.
	mu   sync.Mutex
	cuts []context.CancelFunc
	// next, if it is set, answers the next watch in place of the API server.
	next http.HandlerFunc
}

func (b *watchBreaker) serve(out http.ResponseWriter, r *http.Request, kubernetes http.Handler) {
	ctx, cut := context.WithCancel(r.Context())
	defer cut()
	if strings.HasSuffix(r.URL.Path, "/functions") && r.URL.Query().Has("watch") {
		b.mu.Lock()
		b.cuts = append(b.cuts, cut)
		if b.next != nil {
			kubernetes = b.next
			b.next = nil
		}
		b.mu.Unlock()
	}
	kubernetes.ServeHTTP(out, r.WithContext(ctx))
}

// breakDuring drops the connections of the watches, and lets none start again until change has returned.
func (b *watchBreaker) breakDuring(next http.HandlerFunc, change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, cut := range b.cuts {
		cut()
	}
	b.next = next
	change()
}

func TestChangesAreSeenAfterAWatchBreaks(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	n.kill()
	var breaker watchBreaker
	n.start(n.proxyKubernetes(breaker.serve))
	n.connect("1h")
	declare := func(id, answer string) { n.apply(id, "spec: {"+echo+", parameters: {answer: "+answer+"}}") }
	declare("Function/f", "first")
	n.awaitReady("Function/f")

	for name, next := range map[string]http.HandlerFunc{
		"resumed": nil,
		"expired": func(out http.ResponseWriter, _ *http.Request) {
			out.Header().Set("Content-Type", "application/json")
			fmt.Fprintln(out, `{"type":"ERROR","object":{"kind":"Status","apiVersion":"v1","status":"Failure","reason":"Expired","code":410}}`)
		},
		"refused": func(out http.ResponseWriter, _ *http.Request) { out.WriteHeader(http.StatusServiceUnavailable) },
	} {
		breaker.breakDuring(next, func() { declare("Function/f", name) })
		n.eventually("the change is seen after the watch is "+name, n.whisk.shows("actions/f", name))
		declare("Function/f", "after-"+name)
		n.eventually("the new watch works", n.whisk.shows("actions/f", "after-"+name))
	}
}

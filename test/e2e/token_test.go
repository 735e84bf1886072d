package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// validToken starts every bearer token that the authenticating gateway accepts.
const validToken = secretMarker + "-valid"

// serveTokenGateway puts an authenticating gateway in front of the handler, since
// the sandbox takes no bearer tokens. The gateway serves below a path, accepts only
// a bearer token, and passes the request on with the namespace's key.
func serveTokenGateway(env *testscript.Env, handler http.Handler, auth string) {
	const path = "/faas"
	user, password, _ := strings.Cut(auth, ":")
	gateway := httptest.NewServer(http.StripPrefix(path, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := r.Header.Get("Authorization")
		body, err := io.ReadAll(r.Body)
		switch {
		case err != nil, strings.Contains(r.URL.String()+string(body), validToken):
			http.Error(w, `{"error":"the request is cut short, or has the token outside its header"}`, http.StatusBadRequest)
		case header != "" && !strings.HasPrefix(header, "Bearer "+validToken):
			// The header is repeated, so that a script fails if wskctl prints it.
			http.Error(w, `{"error":"refused: `+header+`"}`, http.StatusUnauthorized)
		default:
			if header != "" {
				r.SetBasicAuth(user, password)
			}
			r.Body = io.NopCloser(bytes.NewReader(body))
			handler.ServeHTTP(w, r)
		}
	})))
	env.Defer(gateway.Close)
	env.Setenv("TOKEN_APIHOST", gateway.URL+path)
}

// serveDeployService stands in for Adobe's deploy service. It is stricter than that is known to be: it
// takes only writes, with a token and with the namespace named. It reports each in the file service.log.
func serveDeployService(env *testscript.Env, handler http.Handler, auth, namespace string) {
	user, password, _ := strings.Cut(auth, ":")
	service := httptest.NewServer(http.StripPrefix("/runtime", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := r.Header.Get("Authorization")
		isInvocation := r.Method == http.MethodPost && !strings.Contains(r.URL.Path, "/rules/") && !strings.Contains(r.URL.Path, "/apimgmt/")
		switch {
		case !strings.HasPrefix(header, "Bearer "+validToken):
			http.Error(w, `{"error":"refused: `+header+`"}`, http.StatusUnauthorized)
		case r.Method == http.MethodGet, isInvocation, strings.Contains(r.URL.Path, "/_/"), r.Header.Get("X-Namespace-Id") != namespace:
			http.Error(w, `{"error":"the request is no write to a named namespace"}`, http.StatusBadRequest)
		default:
			log, err := os.OpenFile(filepath.Join(env.WorkDir, "service.log"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
			if err != nil {
				http.Error(w, err.Error(), http.StatusInternalServerError)
				return
			}
			defer log.Close()
			fmt.Fprintln(log, r.Method, r.URL.Path)
			r.SetBasicAuth(user, password)
			handler.ServeHTTP(w, r)
		}
	})))
	env.Defer(service.Close)
	env.Setenv("DEPLOY_SERVICE", service.URL)
}

package server

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"

	"github.com/wskctl/wskctl/pkg/sandbox"
)

// IsGiven reports whether the environment names a server.
func IsGiven() bool { return os.Getenv("WSKCTL_TEST_APIHOST") != "" }

// Open connects to WSKCTL_TEST_APIHOST with WSKCTL_TEST_AUTH, else to a new
// sandbox. WSKCTL_TEST_INSECURE=1 skips the verification of a certificate.
func Open(ctx context.Context) (*Server, error) { return OpenWith(ctx, sandbox.Options{}) }

// OpenWith is Open with options for the sandbox.
func OpenWith(ctx context.Context, options sandbox.Options) (*Server, error) {
	s := &Server{
		Auth: os.Getenv("WSKCTL_TEST_AUTH"),
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			MaxIdleConnsPerHost: 256,
			TLSClientConfig:     &tls.Config{InsecureSkipVerify: os.Getenv("WSKCTL_TEST_INSECURE") == "1"},
		},
		closeSandbox: func() error { return nil },
	}
	apihost := os.Getenv("WSKCTL_TEST_APIHOST")
	switch {
	case apihost == "", options.Platform != "": // A server that was given may be of any platform.
		box, err := sandbox.New(options)
		if err != nil {
			return nil, err
		}
		served := httptest.NewServer(box)
		apihost = served.URL
		s.Auth = box.Auth()
		s.closeSandbox = func() error {
			defer served.Close()
			return box.Close()
		}
	case s.Auth == "":
		return nil, errors.New("WSKCTL_TEST_APIHOST needs WSKCTL_TEST_AUTH")
	case !strings.Contains(apihost, "://"):
		apihost = "https://" + apihost
	}
	var err error
	s.URL, err = url.Parse(strings.TrimRight(apihost, "/"))
	if err == nil {
		err = s.findNamespace(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close lets go of the connections, and stops the sandbox if there is one.
func (s *Server) Close() error {
	s.Transport.CloseIdleConnections()
	return s.closeSandbox()
}

package openwhisk

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"syscall"
	"time"
)

const (
	// answerTimeout outlasts the 60 s that a blocking invocation may take and
	// the 75 s after which nginx gives up.
	answerTimeout = 80 * time.Second
	// requestTimeout includes sending and reading the largest function.
	requestTimeout = 10 * time.Minute
	// maxAnswerSize holds the largest function and the largest list.
	maxAnswerSize = 256 << 20
)

// newHTTPClient does TLS here because openwhisk-client-go replaces the
// transport when asked to, and has no CA option.
func newHTTPClient(target Target, options Options) (*http.Client, error) {
	config, err := tlsConfig(target)
	if err != nil {
		return nil, err
	}
	dialer := &net.Dialer{Timeout: 10 * time.Second, KeepAlive: 30 * time.Second}
	proxy := http.ProxyFromEnvironment
	if options.Policy != nil {
		// A proxy would hide the real address from the policy.
		proxy = nil
		dialer.Control = func(_, address string, _ syscall.RawConn) error {
			parsed, err := netip.ParseAddrPort(address)
			if err == nil {
				err = options.Policy(parsed)
			}
			if err != nil {
				return refusedError{err}
			}
			return nil
		}
	}
	dial := dialer.DialContext
	if options.Dial != nil {
		dial, proxy = options.Dial, nil
	}
	return &http.Client{
		Transport: boundedTransport{&http.Transport{
			Proxy:                 proxy,
			DialContext:           dial,
			TLSClientConfig:       config,
			TLSHandshakeTimeout:   15 * time.Second,
			ResponseHeaderTimeout: answerTimeout,
			MaxIdleConnsPerHost:   options.Parallel,
			IdleConnTimeout:       60 * time.Second, // the controller hangs up at 70
			ForceAttemptHTTP2:     true,
		}},
		// The API never redirects, and the key must not follow one.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, nil
}

// refusedError is the policy's answer, which trying again will not change.
type refusedError struct{ error }

func tlsConfig(target Target) (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: target.Insecure, MinVersion: tls.VersionTLS12}
	if target.CA != nil {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(target.CA) {
			return nil, errors.New("the CA that was given holds no certificate; it must be in PEM")
		}
	}
	if target.ClientCert != nil || target.ClientKey != nil {
		pair, err := tls.X509KeyPair(target.ClientCert, target.ClientKey)
		if err != nil {
			return nil, fmt.Errorf("loading the client certificate: %w; give both a certificate and its key, in PEM", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// boundedTransport caps an answer's size and time, and closes its body at the
// end because openwhisk-client-go does not. For that reason http.Client's own
// Timeout would keep each request in memory until it ran out.
type boundedTransport struct{ *http.Transport }

func (t boundedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(request.Context(), requestTimeout)
	response, err := t.Transport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		cancel()
		return nil, err
	}
	response.Body = closingBody{http.MaxBytesReader(nil, response.Body, maxAnswerSize), cancel}
	isEcho := response.StatusCode == http.StatusOK && strings.HasPrefix(response.Header.Get("Content-Type"), "application/json")
	if isEcho && request.Context().Value(ignoreEchoKey{}) != nil {
		// The status has told the outcome, so a cut-off rest changes nothing.
		_, _ = io.Copy(io.Discard, response.Body)
		response.Body = http.NoBody
	}
	return response, nil
}

// ignoreEchoKey takes request.ignoreEcho past the library, which would buffer the answer several times.
type ignoreEchoKey struct{}

type closingBody struct {
	io.ReadCloser
	cancel context.CancelFunc
}

func (b closingBody) Close() error {
	defer b.cancel()
	return b.ReadCloser.Close()
}

func (b closingBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil {
		b.Close()
	}
	return n, err
}

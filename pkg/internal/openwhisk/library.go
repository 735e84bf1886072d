package openwhisk

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/apache/openwhisk-client-go/whisk"
)

// library wraps openwhisk-client-go, which no other file imports. Only its
// NewRequest and Do are used, because its services take no context, cannot clear
// parameters, lack several fields and swallow decoding errors.
type library struct{ client *whisk.Client }

func newLibrary(transport http.RoundTripper, origin *url.URL, userAgent string) (library, error) {
	// WSK_CLI_DEBUG makes the library print the credentials and every parameter.
	if whisk.IsDebug() {
		whisk.SetDebug(false)
	}
	// The library insists on a key, but the Client replaces the header that it sets.
	config := &whisk.Config{Host: origin.Host, BaseURL: origin.JoinPath("api"), AuthToken: "unused", UserAgent: userAgent}
	client, err := whisk.NewClient(&http.Client{Transport: responseHider{transport}}, config)
	return library{client}, err
}

// newRequest takes an escaped path that is relative to /api/v1/.
func (l library) newRequest(method, path string) (*http.Request, error) {
	return l.client.NewRequest(method, path, nil, false)
}

// do sends a request, and returns the response with its body unread.
func (l library) do(r *http.Request) (*http.Response, error) {
	var response http.Response
	_, err := l.client.Do(r.WithContext(context.WithValue(r.Context(), responseKey{}, &response)), nil, false)
	if response.Body != nil {
		return &response, nil
	}
	if failure, ok := errors.AsType[*whisk.WskError](err); ok {
		err = failure.RootErr
	}
	return nil, err
}

// responseKey is the context key of the place where responseHider leaves the real response.
type responseKey struct{}

// errHidden is what the library gets in place of a response.
var errHidden = errors.New("the response is hidden")

// responseHider shows the library an error in place of each response. The library would otherwise
// copy each body several times, never close it, and panic on some errors, such as null. It also
// means that no redirect is followed, so the credentials go to no other host.
type responseHider struct{ http.RoundTripper }

func (h responseHider) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := h.RoundTripper.RoundTrip(r)
	if saved, ok := r.Context().Value(responseKey{}).(*http.Response); ok && err == nil {
		*saved = *response
		return nil, errHidden
	}
	return response, err
}

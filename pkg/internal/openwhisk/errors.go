package openwhisk

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
)

// A request's error wraps one of these, for errors.Is.
var (
	ErrNotFound  = errors.New("not found")
	ErrForbidden = errors.New("forbidden")
	// ErrExists says that the entity to create exists already.
	ErrExists = errors.New("already exists")
	// ErrOtherKind says that the name belongs to another kind of entity.
	ErrOtherKind = errors.New("is another kind of entity")
	// ErrNotEmpty says that the package to delete still holds functions.
	ErrNotEmpty = errors.New("package not empty")
	// ErrExecuteOnly says that a shared entity exists, but may not be read.
	ErrExecuteOnly = errors.New("execute-only")
	// ErrActionFailed says that the invoked action ran and failed.
	ErrActionFailed = errors.New("the action failed")
	// ErrUnauthorized says that the server rejected the key or the token.
	ErrUnauthorized = errors.New("key rejected")
	// ErrNotOpenWhisk says that the host is wrong.
	ErrNotOpenWhisk = errors.New("not an OpenWhisk API")
	// ErrTransient says that trying again may work. The request may have been carried out.
	ErrTransient = errors.New("transient failure")
	// ErrUnreachable says that no connection was made, so nothing was carried out.
	ErrUnreachable = fmt.Errorf("unreachable: %w", ErrTransient)

	// errThrottled is a transient failure in which nothing was carried out.
	errThrottled = fmt.Errorf("throttled: %w", ErrTransient)
	// errStalled is a transient failure that took a long time.
	errStalled = fmt.Errorf("stalled: %w", ErrTransient)
)

// isGone reports whether an entity does not exist. That includes ErrForbidden,
// which is the answer to a read in a package that does not exist.
func isGone(err error) bool {
	return errors.Is(err, ErrNotFound) || errors.Is(err, ErrForbidden) || errors.Is(err, ErrOtherKind)
}

// IsInaccessible reports whether a read failed because of the one entity that it
// asked for, which is missing, of another kind, or not ours to see.
func IsInaccessible(err error) bool { return isGone(err) || errors.Is(err, ErrExecuteOnly) }

// requestError has a message for people, and wraps one of the errors above for errors.Is.
type requestError struct {
	message string
	class   error
}

func (e *requestError) Error() string { return e.message }
func (e *requestError) Unwrap() error { return e.class }

func (c *Client) errorf(class error, format string, args ...any) error {
	return &requestError{c.redactor.Redact(fmt.Sprintf(format, args...)), class}
}

// describeHost names the host and the setting that it came from.
func (c *Client) describeHost() string {
	return fmt.Sprintf("%s (the API host from %s)", c.origin, c.target.HostSource)
}

func (c *Client) notOpenWhisk(got string) error {
	err := c.errorf(ErrNotOpenWhisk, "%s is not an OpenWhisk API: it answered with %s", c.describeHost(), got)
	return diag.Advise(err, "check that setting")
}

func (c *Client) unexpectedAnswer() error { return c.notOpenWhisk("something unexpected") }

// certificateError advises trusting a CA only where that could help.
func (c *Client) certificateError(cause error) error {
	skipCheck := cmp.Or(c.target.InsecureRemedy, "skip the check")
	err := c.errorf(nil, "the certificate of %s is not trusted: %v", c.describeHost(), cause)
	if mismatch, ok := errors.AsType[x509.HostnameError](cause); ok {
		if len(mismatch.Certificate.DNSNames)+len(mismatch.Certificate.IPAddresses) > 0 {
			return diag.Advise(err, "use a host name that the certificate lists, or %s", skipCheck)
		}
		err = c.errorf(nil, "the certificate of %s names no host (it has no subject alternative name), so no CA can make it valid",
			c.describeHost())
		return diag.Advise(err, "give the server a certificate that does, or %s", skipCheck)
	}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](cause); ok && invalid.Reason == x509.Expired {
		return diag.Advise(err, "renew it, or %s", skipCheck)
	}
	return diag.Advise(err, "%s", c.target.TrustRemedy)
}

func isTimeout(err error) bool {
	failure, ok := errors.AsType[net.Error](err)
	return ok && failure.Timeout()
}

// networkError classifies the failure of a request that got no complete answer.
func (c *Client) networkError(err error) error {
	host := c.describeHost()
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return c.certificateError(untrusted.Err)
	}
	if refused, ok := errors.AsType[refusedError](err); ok {
		return fmt.Errorf("will not connect to %s: %w", host, refused.error)
	}
	if _, malformed := errors.AsType[*json.SyntaxError](err); malformed {
		return c.unexpectedAnswer()
	}
	operation, isOperation := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, errSpool):
		return err
	case errors.Is(err, http.ErrSchemeMismatch):
		return diag.Advise(c.errorf(ErrNotOpenWhisk, "%s does not speak TLS", host), "put http:// before it")
	case isOperation && operation.Op == "remote error" && strings.Contains(operation.Error(), "certificate"):
		return diag.Advise(c.errorf(nil, "%s wants another client certificate: %v", host, operation.Err), "check the cert and key settings")
	case isOperation && operation.Op == "dial":
		return c.errorf(ErrUnreachable, "cannot reach %s: %v", host, operation.Err)
	default:
		// The outer error is a url.Error, whose text repeats the URL.
		return c.errorf(ErrTransient, "no answer from %s: %v", host, cmp.Or(errors.Unwrap(err), err))
	}
}

// check returns an error for an answer that is not a success. OpenWhisk's errors differ only by their
// text, and those of a proxy are not JSON at all.
func (c *Client) check(a answer) error {
	text := strings.TrimSpace(string(a.body[:min(len(a.body), 64)]))
	looksJSON := strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
	isJSON := looksJSON && json.Valid(a.body)
	status := fmt.Sprintf("%d %s", a.status, http.StatusText(a.status))
	switch {
	case looksJSON && !isJSON:
		return c.errorf(ErrTransient, "the answer from %s was cut off", c.describeHost())
	case a.status < http.StatusMultipleChoices && strings.HasPrefix(text, "<"):
		return c.notOpenWhisk("an HTML page")
	case a.status < http.StatusMultipleChoices:
		return nil
	case a.status < http.StatusBadRequest:
		return c.notOpenWhisk(fmt.Sprintf("a redirect to %q", a.header.Get("Location")))
	case a.status == http.StatusUnauthorized:
		rejected := c.errorf(ErrUnauthorized, "%s rejected %s", c.origin, c.target.describeCredential())
		return diag.Advise(rejected, "%s", cmp.Or(c.target.CredentialRemedy, "check that setting"))
	case a.status == http.StatusMethodNotAllowed:
		// This is the controller's answer to a host with a wrong path.
		return c.notOpenWhisk(status)
	case isJSON && a.status == http.StatusBadGateway:
		return c.actionFailed(a.body)
	case isJSON:
		message := errorText(a.body)
		return c.errorf(classify(a.status, message), "%s (%s)", message, status)
	case a.status == http.StatusRequestEntityTooLarge:
		return c.errorf(nil, "a proxy in front of %s refused the request's size (%s)", c.origin, status)
	}
	if class := classify(a.status, ""); errors.Is(class, ErrTransient) {
		return c.errorf(class, "%s answered %s", c.describeHost(), status)
	}
	return c.notOpenWhisk(status + " and no JSON")
}

func classify(status int, message string) error {
	says := func(text string) bool { return strings.Contains(message, text) }
	switch {
	case status == http.StatusNotFound:
		return ErrNotFound
	case status == http.StatusForbidden && says("GET not permitted") && !says("does not exist"):
		return ErrExecuteOnly
	case status == http.StatusForbidden:
		return ErrForbidden
	case status == http.StatusTooManyRequests:
		return errThrottled
	case status == http.StatusRequestTimeout, status >= http.StatusInternalServerError:
		return ErrTransient
	case status != http.StatusConflict:
		return nil
	case says("Concurrent modification"):
		return ErrTransient
	case says("already exists"):
		return ErrExists
	case says("not in this collection"), says("not a package"):
		return ErrOtherKind
	case says("Package not empty"):
		return ErrNotEmpty
	default:
		return nil
	}
}

// errorText returns the message in {"error": …}. Feeds nest such objects.
func errorText(body []byte) string {
	var text string
	if json.Unmarshal(body, &text) == nil {
		return text
	}
	var wrapper struct {
		Error json.RawMessage `json:"error"`
	}
	if json.Unmarshal(body, &wrapper) == nil && wrapper.Error != nil {
		return errorText(wrapper.Error)
	}
	return string(body)
}

// Package refusal carries the status and the text with which OpenWhisk turns
// a request down. The texts are the real server's, since clients tell causes
// apart by them.
package refusal

import (
	"errors"
	"fmt"
	"net/http"
)

// Error is a refused request.
type Error struct {
	Status  int
	Message string
}

func (e *Error) Error() string { return e.Message }

// New returns a refusal with a formatted message.
func New(status int, format string, args ...any) *Error {
	return &Error{Status: status, Message: fmt.Sprintf(format, args...)}
}

// From returns the refusal that err is or wraps, else an internal error.
func From(err error) *Error {
	if refused, ok := errors.AsType[*Error](err); ok {
		return refused
	}
	return Internal()
}

// BadRequest refuses with status 400.
func BadRequest(format string, args ...any) *Error {
	return New(http.StatusBadRequest, format, args...)
}

// Malformed refuses a body that cannot be read as what it should be.
func Malformed(format string, args ...any) *Error {
	return BadRequest("The request content was malformed:\n%s", fmt.Sprintf(format, args...))
}

// TooLarge refuses a part of a request for its size in bytes.
func TooLarge(part string, size, allowed int) *Error {
	return New(http.StatusRequestEntityTooLarge, "%s larger than allowed: %d > %d bytes.", part, size, allowed)
}

// Forbidden refuses access to the named resource.
func Forbidden(resource string) *Error {
	return New(http.StatusForbidden, "The supplied authentication is not authorized to access '%s'.", resource)
}

// NotFound refuses a request for a missing entity.
func NotFound() *Error {
	return New(http.StatusNotFound, "The requested resource does not exist.")
}

// ReservedParameters refuses a call that sets a final or reserved parameter.
func ReservedParameters() *Error {
	return BadRequest("Request defines parameters that are not allowed (e.g., reserved properties).")
}

// Internal is the server's own failure, of which it gives no details.
func Internal() *Error {
	return New(http.StatusInternalServerError, "There was an internal server error.")
}

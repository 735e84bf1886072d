package diag

import (
	"errors"
	"strings"
)

// ListError carries diagnostics, with their positions and details, through code that returns errors.
type ListError struct{ List List }

func (e *ListError) Error() string {
	var texts []string
	for _, d := range e.List.Errors() {
		texts = append(texts, d.String())
	}
	return strings.Join(texts, "; ")
}

// Err returns the list as a ListError, or nil if none of its diagnostics is an error.
func (l List) Err() error {
	if !l.HasErrors() {
		return nil
	}
	return &ListError{l}
}

// AllFromError is FromError, except that it returns the diagnostics of a ListError as they are.
func AllFromError(err error) List {
	if listed, ok := errors.AsType[*ListError](err); ok {
		return listed.List
	}
	return List{FromError(err)}
}

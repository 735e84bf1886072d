package savedplan

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/wskctl/wskctl/pkg/internal/diag"
)

func invalid(remedy, format string, args ...any) error {
	return diag.Wrap(fmt.Errorf(format, args...), diag.InvalidPlan, diag.Alternative{Text: remedy})
}

func damaged(name string, cause error) error {
	return invalid("copy it again as a binary file, or make a new plan", "the saved plan %s is damaged: %w", name, cause)
}

func tooLarge(subject string) error {
	err := fmt.Errorf("%s too large: a saved plan has at most %d GiB, and %d MiB without its code", subject, MaxSize>>30, MaxDocumentSize>>20)
	return diag.Wrap(err, diag.TooLarge, diag.Alternative{Text: "plan a part of the project at a time"})
}

// withoutPath returns the cause of a failed operation on a file, for a message that names the file itself.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

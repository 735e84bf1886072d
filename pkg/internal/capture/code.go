package capture

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
)

// ErrCodeWithheld says that the server shows a function, but not its code.
var ErrCodeWithheld = errors.New("the server does not give its code back")

// captureCode describes a function's code, which is nil if it has none. With ErrCodeWithheld, the
// description has a digest only if an intact mark gives one.
func (s *Snapshot) captureCode(ctx context.Context, live *entity.Live) (*entity.Code, error) {
	if live.IsSequence() {
		return nil, nil
	}
	code := &entity.Code{Binary: live.Exec.Code.Binary}
	trusted := live.IsIntact() && (live.Mark.Code != "" || live.Mark.Build == "")
	if trusted {
		code.Digest = live.Mark.Code
	}
	// Most servers ignore the annotation, so only a download tells.
	mayBeWithheld := live.WithholdsCode()
	switch {
	case trusted && code.Digest == "":
		return nil, nil
	case live.Detail == entity.FetchedWithCode && live.Exec.Code.Size > 0:
		code = new(*live.Exec.Code)
	case !trusted || mayBeWithheld:
		downloaded, err := s.downloadCode(ctx, live.Name)
		isEmpty := err == nil && downloaded != nil && downloaded.Size == 0
		if mayBeWithheld && (isEmpty || openwhisk.IsInaccessible(err)) {
			return withBuild(code, live.Mark), ErrCodeWithheld
		}
		if err != nil || downloaded == nil {
			return nil, err
		}
		code = downloaded
	}
	return withBuild(code, live.Mark), nil
}

// withBuild adds the build that made the code, if the mark names one for this very code.
func withBuild(code *entity.Code, mark *entity.Mark) *entity.Code {
	if mark != nil && mark.Build != "" && mark.Code == code.Digest {
		code.Build = &entity.Build{Digest: mark.Build, Built: mark.Built}
	}
	return code
}

func (s *Snapshot) downloadCode(ctx context.Context, name entity.Name) (*entity.Code, error) {
	spool, err := s.client.TempFile()
	if err != nil {
		return nil, fmt.Errorf("function %s: %w", name, err)
	}
	defer os.Remove(spool.Name())
	defer spool.Close()
	live, _, err := Download(ctx, s.client, name, spool)
	if err != nil {
		return nil, err
	}
	return live.Exec.Code, nil
}

// offersRuntime reports whether the server still takes code for a runtime, as far as it tells.
func (s *Snapshot) offersRuntime(kind string) bool {
	if kind == entity.RuntimeSequence || kind == entity.RuntimeImage || len(s.catalog.Runtimes) == 0 {
		return true
	}
	runtime, found := s.catalog.Runtime(kind)
	return found && !runtime.Deprecated
}

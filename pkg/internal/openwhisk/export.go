package openwhisk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// Spool takes a download, and starts over if it is tried again. A file is one.
type Spool interface {
	io.WriteSeeker
	Truncate(size int64) error
}

// Download fetches a function, and streams its code to spool as the server
// keeps it: in base64 if Exec.Code.Binary, which is all that Exec.Code says.
func (c *Client) Download(ctx context.Context, name entity.Name, spool Spool) (*entity.Live, error) {
	var found document
	err := c.Retry(ctx, func() error {
		if _, err := spool.Seek(0, io.SeekStart); err != nil {
			return err
		}
		if err := spool.Truncate(0); err != nil {
			return err
		}
		a, err := c.sendSpooled(ctx, request{method: http.MethodGet, path: entityPath(entity.Function, name)}, spool)
		if err != nil {
			return err
		}
		return decode(c, a, &found)
	})
	if err != nil {
		return nil, fmt.Errorf("reading function %s: %w", name, err)
	}
	if found.Name == "" {
		return nil, c.notOpenWhisk("something unexpected")
	}
	found.Exec.Code = nil
	live := found.live(entity.Function, entity.Fetched)
	live.Name = name
	return live, nil
}

// sendSpooled is send for a function, with its code diverted. It goes round the
// library, which reads every answer into memory.
func (c *Client) sendSpooled(ctx context.Context, r request, code io.Writer) (a answer, err error) {
	release, err := c.limiter.acquire(ctx)
	if err != nil {
		return answer{}, err
	}
	defer func() { release(errors.Is(err, ErrTransient)) }()

	prepared, err := c.prepare(ctx, r)
	if err != nil {
		return answer{}, err
	}
	response, err := c.http.Do(prepared)
	if err == nil {
		defer response.Body.Close()
		a = answer{status: response.StatusCode, location: response.Header.Get("Location")}
		a.body, err = divertCode(response.Body, code)
	}
	_, malformed := errors.AsType[*json.SyntaxError](err)
	switch {
	case err == nil:
		return a, c.check(a)
	case ctx.Err() != nil:
		return answer{}, context.Cause(ctx)
	case errors.Is(err, errSpool):
		return answer{}, err
	case malformed:
		return answer{}, c.notOpenWhisk("something unexpected")
	default:
		return answer{}, c.networkError(err)
	}
}

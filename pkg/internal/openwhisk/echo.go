package openwhisk

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// unknownCodeSize is the memory to reserve for code whose size is not known, such as code that was not built in this run.
const unknownCodeSize = 16 << 20

// PutAndGet is Put, and returns the entity as the write left it, or nil if the
// server does not say. A function's code has a digest only if the write kept it.
func (c *Client) PutAndGet(ctx context.Context, put Put) (*entity.Live, error) {
	var kept *bytes.Buffer
	if exec := put.Entity.Exec; exec.Code != nil && put.KeepExec {
		size := sentSize(exec.Code)
		if size == 0 {
			size = unknownCodeSize
		}
		release, err := c.reserve(ctx, size)
		if err != nil {
			return nil, err
		}
		defer release()
		kept = bytes.NewBuffer(make([]byte, 0, sentSize(exec.Code)))
	}
	a, err := c.put(ctx, put, kept)
	if err != nil {
		return nil, err
	}
	live := a.echo(put.Entity.Kind)
	if live != nil && live.Kind == entity.Function {
		live.Exec.Code.Digest = ""
		if kept != nil && kept.Len() > 0 {
			live.Exec.Code = digestCode(kept.Bytes(), live.Exec.Code.Binary)
		}
	}
	return live, nil
}

// DeleteTrigger is Delete, and returns the trigger as it was, or nil if it was gone.
func (c *Client) DeleteTrigger(ctx context.Context, name entity.Name) (*entity.Live, error) {
	a, err := c.delete(ctx, entity.Trigger, name)
	if err != nil {
		return nil, err
	}
	return a.echo(entity.Trigger), nil
}

func (a answer) echo(kind entity.Kind) *entity.Live {
	var d document
	if json.Unmarshal(a.body, &d) != nil || d.Name == "" {
		return nil
	}
	return d.live(kind, entity.Fetched)
}

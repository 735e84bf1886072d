package deploy

import (
	"context"
	"io"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// CheckCodeSizes finds code that is too large to send. It zips an archive only
// where its upper bound does not settle that.
func CheckCodeSizes(ctx context.Context, entities []*entity.Entity) entity.Problems {
	var problems entity.Problems
	for _, e := range entities {
		code := e.Exec.Code
		if code == nil || code.SentSize(code.Size) <= entity.MaxCodeSize {
			continue
		}
		size := counter{code: code}
		if err := code.Write(ctx, &size); size.isOver() {
			problems.Errorf(e.Origin.At("spec.code"), "the code of %s is too large: OpenWhisk takes %d MiB of text, or %d MiB of archive; exclude files, or use an image",
				e, entity.MaxCodeSize>>20, entity.MaxCodeSize/4*3>>20)
		} else if err != nil {
			problems.Errorf(e.Origin.At("spec.code"), "packing the code of %s: %v", e, err)
		}
	}
	return problems
}

// counter is a writer that gives up at the limit.
type counter struct {
	code    *entity.Code
	written int64
}

func (c *counter) isOver() bool { return c.code.SentSize(c.written) > entity.MaxCodeSize }

func (c *counter) Write(p []byte) (int, error) {
	if c.written += int64(len(p)); c.isOver() {
		return 0, io.ErrShortWrite
	}
	return len(p), nil
}

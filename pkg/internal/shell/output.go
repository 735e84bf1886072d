package shell

import (
	"context"
	"fmt"
)

// Output runs a command in the root directory, as Run does, and returns all that it prints to its
// standard output. The messages are the end of its standard error. A command that prints more than
// limit bytes is killed.
func (s *Shell) Output(ctx context.Context, command string, limit int) (output []byte, messages string, err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	printed := boundedBuffer{limit: limit, stop: stop}
	cmd := newCommand(ctx, command)
	cmd.Stdout = &printed
	messages, err = s.run(ctx, cmd, s.root)
	if err != nil {
		return nil, messages, err
	}
	return printed.data, messages, nil
}

// boundedBuffer keeps what is written to it, and calls stop once that is too much.
type boundedBuffer struct {
	data  []byte
	limit int
	stop  context.CancelCauseFunc
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > b.limit {
		err := fmt.Errorf("it printed more than %d MiB", b.limit>>20)
		b.stop(err)
		return 0, err
	}
	b.data = append(b.data, p...)
	return len(p), nil
}

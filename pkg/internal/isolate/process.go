package isolate

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/diag"
)

const (
	// childThreads keeps a child from taking every core of a large node.
	childThreads = "GOMAXPROCS=2"
	// timeoutMemory is how long a job that ran out of time is not tried again. The machine may have been busy.
	timeoutMemory = 15 * time.Minute
)

var errTimeLimit = errors.New("the time limit has passed")

// runProcess has a child do a job. A limit that the job exceeds is its result, and the error is for
// a failure that says nothing about the job.
func (s *Session) runProcess(ctx context.Context, j job) (*record, error) {
	release, err := s.pool.acquire(ctx, s.tenant)
	if err != nil {
		return nil, fmt.Errorf("waiting for other builds: %w", err)
	}
	defer release()
	limits := s.pool.options.Limits
	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	child, err := startChild(limited)
	if err != nil {
		return nil, fmt.Errorf("starting a process for %s: %w", j.Task, err)
	}
	timer := time.AfterFunc(limits.Time, func() { stop(errTimeLimit) })
	defer timer.Stop()
	r := newRecord()
	r.Result, err = s.converse(limited, child, j, r)
	if err == nil || errors.Is(err, errTooManyQuestions) {
		stop(nil)
	}
	_ = child.Wait() // The cases below look at how it ended.

	switch {
	case ctx.Err() != nil: // Some of the answers may have been cut short.
		return nil, context.Cause(ctx)
	case errors.Is(context.Cause(limited), errTimeLimit):
		slow := tooLarge("%s takes longer than %v", j.Task, limits.Time)
		slow.TooLarge = false // Trying smaller parts could take that long for each.
		r.Result = slow.encode()
		r.Expires = time.Now().Add(timeoutMemory)
	case err == nil:
	case errors.Is(err, errTooManyQuestions):
		r.Result = tooLarge("%s looks at too many files", j.Task).encode()
	case child.ProcessState.ExitCode() == exitMemory:
		large := tooLarge("%s needs more than %d MiB of memory", j.Task, limits.Memory>>20)
		large.Error.Offer("have the operator started", diag.OptionBuildMemory)
		r.Result = large.encode()
	case bytes.Contains(child.stderr, []byte("goroutine stack exceeds")):
		r.Result = tooLarge("%s fails, because the code is nested too deeply", j.Task).encode()
	default:
		return nil, fmt.Errorf("the process for %s has ended early (%v)", j.Task, child.ProcessState)
	}
	return r, nil
}

// converse sends a job, and answers questions until the result comes.
func (s *Session) converse(ctx context.Context, child *process, j job, r *record) (encodedResult []byte, err error) {
	encoder := gob.NewEncoder(child.stdin)
	decoder := gob.NewDecoder(child.stdout)
	if err := encoder.Encode(j); err != nil {
		return nil, err
	}
	for {
		var m message
		if err := decoder.Decode(&m); err != nil {
			return nil, err
		}
		if m.Result != nil {
			return m.Result, nil
		}
		a := s.answer(ctx, m.Question)
		if err := r.add(m.Question, a); err != nil {
			return nil, err
		}
		if err := encoder.Encode(a); err != nil {
			return nil, err
		}
	}
}

// process is a child that has been started.
type process struct {
	*exec.Cmd
	stdin  io.Writer
	stdout io.Reader
	stderr head
}

// startChild starts this program again. The child is killed once ctx ends.
func startChild(ctx context.Context) (*process, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	child := &process{Cmd: exec.CommandContext(ctx, program, ChildArgument)}
	child.Env = []string{childThreads} // It gets none of this process's variables.
	child.Stderr = &child.stderr
	child.stdin, err = child.StdinPipe()
	if err != nil {
		return nil, err
	}
	child.stdout, err = child.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return child, child.Start()
}

// head keeps the first bytes that are written to it, which is where the Go runtime says why it gives up.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	const size = 1 << 10
	*h = append(*h, p[:min(len(p), size-len(*h))]...)
	return len(p), nil
}

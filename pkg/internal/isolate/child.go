package isolate

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/bundle"
	"github.com/wskctl/wskctl/pkg/internal/bundle/esbuild"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/npm"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
)

// ChildArgument is the only argument of a child process.
const ChildArgument = "bundle-for-parent"

// These are a child's exit codes. The Go runtime takes 2.
const (
	exitDone   = 0
	exitBroken = 1
	exitMemory = 3
)

// These bound what the parent has to hold in its own memory.
const (
	maxResultSize = 64 << 20
	maxGraphFiles = 200_000
)

// memoryInterval is short enough that a process can touch only a few megabytes between two checks.
const memoryInterval = 2 * time.Millisecond

// RunChild does the job that the parent process sends, and returns the exit code. The program must exit at
// once, which is how a job that takes too much memory or has lost its parent is stopped.
func RunChild(ctx context.Context, stdin io.Reader, stdout io.Writer) (exitCode int) {
	p := &parent{decoder: gob.NewDecoder(stdin), encoder: gob.NewEncoder(stdout), answers: make(chan answer)}
	var j job
	if err := p.decoder.Decode(&j); err != nil {
		return exitBroken
	}
	// The collector works harder near the limit, so that garbage alone does not reach it.
	debug.SetMemoryLimit(j.Memory * 3 / 4)
	debug.SetMaxStack(int(j.Memory / 8))

	exit := make(chan int, 2)
	go func() {
		p.receive()
		exit <- exitBroken
	}()
	go func() {
		p.send(message{Result: encodeResult(j, j.do(ctx, parentFS{p.ask}))})
		exit <- exitDone
	}()
	for ticks := time.Tick(memoryInterval); memoryInUse() <= j.Memory; {
		select {
		case code := <-exit:
			return code
		case <-ticks:
		}
	}
	return exitMemory
}

// memoryInUse counts an allocation as soon as it is made, which is before its pages are touched.
func memoryInUse() int64 {
	samples := [...]metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples[:])
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}

// parent is the child's end of the pipes.
type parent struct {
	decoder *gob.Decoder
	answers chan answer

	// mu lets one question be open at a time, so answers need no numbers.
	mu      sync.Mutex
	encoder *gob.Encoder
}

// receive returns once the parent is gone.
func (p *parent) receive() {
	for {
		var a answer
		if err := p.decoder.Decode(&a); err != nil {
			return
		}
		p.answers <- a
	}
}

func (p *parent) send(m message) {
	_ = p.encoder.Encode(m) // It fails only if the parent is gone, which receive notices.
}

func (p *parent) ask(q question) answer {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.send(message{Question: q})
	return <-p.answers
}

func (j job) do(ctx context.Context, files parentFS) (r result) {
	bundler := &esbuild.Bundler{
		Tree: tree.Tree{FS: files, WorkDir: j.WorkDir}, IsSecret: files.isSecret, MaxInput: j.MaxInput, MaxOutput: j.MaxOutput,
	}
	var err error
	switch j.Task {
	case taskScan:
		r.Graphs = esbuild.NewSnapshot(bundler.Scan(ctx, j.Entries))
		if r.Graphs.Files() > maxGraphFiles {
			return tooLarge("the functions import more than %d of the project's files, if each is counted for every function", maxGraphFiles)
		}
	case taskBuild:
		var fit bool
		r.Outputs, fit = bundler.Build(ctx, bundler.Restore(j.Graphs))
		r.TooLarge = !fit
	case taskDependencies:
		r.Dependencies, err = bundle.InProcess{Bundler: bundler}.Dependencies(ctx, j.Path, j.Boundary)
	case taskLayout:
		r.Layout, err = bundle.InProcess{Bundler: bundler}.Layout(ctx, j.Path, j.Boundary)
	case taskPlan:
		r.Plan, err = npm.ReadPlan(bundler.Tree, j.Path, j.Boundary)
	}
	if err != nil {
		return result{Error: new(diag.FromError(err))}
	}
	return r
}

func encodeResult(j job, r result) []byte {
	data := r.encode()
	if len(data) > maxResultSize {
		return tooLarge("%s gives more than %d MiB", j.Task, maxResultSize>>20).encode()
	}
	return data
}

func (r result) encode() []byte {
	var data bytes.Buffer
	_ = gob.NewEncoder(&data).Encode(r) // A result is plain data.
	return data.Bytes()
}

// tooLarge returns the result of a job that has exceeded a limit.
func tooLarge(format string, args ...any) result {
	failure := &diag.Diagnostic{Code: diag.TooLarge, Summary: fmt.Sprintf(format, args...)}
	failure.Advisef("make the code smaller").
		Advisef("commit what wskctl render --artifacts prints")
	return result{Error: failure, TooLarge: true}
}

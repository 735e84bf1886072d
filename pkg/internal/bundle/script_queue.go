package bundle

import (
	"context"
	"slices"
	"sync"

	"github.com/wskctl/wskctl/pkg/internal/bundle/esbuild"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// The bundles of a batch share the parsing of their packages. Their size is not known beforehand, so a
// batch starts large, and shrinks if it does not fit in memory.
const (
	maxBatch       = 32
	maxShrunkBatch = 8
)

// bundleKey is the same for functions that can share one bundle.
type bundleKey struct{ digest, file string }

// bundleJob is a bundle that may have to be made.
type bundleJob struct {
	script *Script
	// queued is guarded by the queue's mutex.
	queued bool
	// done is closed once result is set.
	done   chan struct{}
	result Result
}

// bundleQueue has the bundles that are wanted and not yet begun.
type bundleQueue struct {
	// turn is held by the goroutine that makes a batch.
	turn chan struct{}

	mu   sync.Mutex
	jobs []*bundleJob
	// wanted counts the jobs that were ever added.
	wanted    int
	batchSize int
}

func (q *bundleQueue) add(job *bundleJob) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !job.queued {
		job.queued = true
		q.jobs = append(q.jobs, job)
		q.wanted++
	}
}

// take removes the next jobs that can share a run of esbuild, and says how far the queue has come.
func (q *bundleQueue) take() (batch []*bundleJob, made, wanted int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.jobs = slices.DeleteFunc(q.jobs, func(job *bundleJob) bool {
		fits := len(batch) == 0 || len(batch) < q.batchSize && job.script.Graph.SharesRun(batch[0].script.Graph)
		if fits {
			batch = append(batch, job)
		}
		return fits
	})
	return batch, q.wanted - len(q.jobs) - len(batch), q.wanted
}

// putBack returns a batch that was too large.
func (q *bundleQueue) putBack(batch []*bundleJob) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.jobs = slices.Concat(batch, q.jobs)
	q.batchSize = min(len(batch)/2, maxShrunkBatch)
}

// runBundle returns a job's code. While it waits for that, it takes turns at making the queue's batches.
func (b *Bundler) runBundle(ctx context.Context, job *bundleJob, server entity.Catalog) Result {
	b.bundleQueue.add(job)
	for {
		select {
		case <-job.done:
			return job.result
		case <-ctx.Done():
			return interrupted(context.Cause(ctx))
		case b.bundleQueue.turn <- struct{}{}:
			b.runBatch(ctx, server)
			<-b.bundleQueue.turn
		}
	}
}

func (b *Bundler) runBatch(ctx context.Context, server entity.Catalog) {
	batch, made, wanted := b.bundleQueue.take()
	if len(batch) == 0 {
		return
	}
	if failure := b.installFor(ctx, batch[0].script); failure != nil {
		for _, job := range batch {
			job.finish(Result{Findings: failure})
		}
		return
	}
	end := b.Progress(made, wanted)
	defer end()
	graphs := make([]*esbuild.Graph, len(batch))
	for i, job := range batch {
		graphs[i] = job.script.Graph
	}
	outputs, fit := b.toolchain.Build(ctx, graphs)
	if !fit {
		b.bundleQueue.putBack(batch)
		return
	}
	var group sync.WaitGroup
	for i, output := range outputs {
		group.Go(func() { batch[i].finish(b.packBundle(ctx, batch[i].script, output, server)) })
	}
	group.Wait()
}

func (j *bundleJob) finish(result Result) {
	j.result = result
	close(j.done)
}

// installFor installs a script's packages if any function of the load asks for that, since an installation
// must not run while they are being bundled. It returns nil if it succeeds.
func (b *Bundler) installFor(ctx context.Context, s *Script) []Finding {
	for _, lock := range s.Graph.Locks {
		if _, isWanted := b.locksToInstall.Load(lock.File); !isWanted {
			continue
		}
		if failure := b.installPackages(ctx, lock.File); failure != nil {
			return failure
		}
	}
	return nil
}

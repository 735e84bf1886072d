// Package devloop deploys a project each time its files are saved, and shows
// the functions' logs in between. It is behind dev and deploy --watch.
package devloop

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/command/deployment"
	"github.com/wskctl/wskctl/pkg/internal/command/input"
	"github.com/wskctl/wskctl/pkg/internal/command/logstream"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/watch"
)

// After a transient failure, the deploy is retried with a delay that doubles within these bounds.
const (
	minRetryDelay = 2 * time.Second
	maxRetryDelay = time.Minute
)

// Loop is a running watch.
type Loop struct {
	runner  *deployment.Runner
	loader  *input.Loader
	options engine.DeployOptions
	client  *openwhisk.Client
	engine  *engine.Engine
	logs    *logstream.Stream
	// ownSandbox says that the server is this run's own sandbox, where nothing needs protecting.
	ownSandbox bool

	// files watches the files that the last load read.
	files *watch.Watcher
	// fingerprint identifies the result of the last load.
	fingerprint string
	// failed says that the last deploy failed. If retryDelay is set, it is retried at retryAt.
	failed     bool
	retryDelay time.Duration
	retryAt    time.Time
	// unconfirmed is the fingerprint of a load that would delete something, and
	// that a second load must confirm because the files cannot be watched.
	unconfirmed        string
	warnedAboutPolling bool

	// project is the name under which the project was last deployed.
	project   string
	shownURLs map[string]string
	// manifests has the files that have declared an entity in any load so far.
	manifests map[string]bool
	// declared has the names of the project's functions and bindings. The log stream reads it concurrently.
	declared sync.Map
}

// Start deploys the project for the first time. It fails only for problems that
// no save could fix. The caller then calls Run, and finally Close.
func Start(ctx context.Context, runner *deployment.Runner, loader *input.Loader, options engine.DeployOptions) (*Loop, error) {
	client, namespace, err := runner.Target.Open(ctx, runner.Console)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(runner.CheckTarget(client.Host(), namespace), runner.CheckConfirmable(namespace)); err != nil {
		client.Close()
		return nil, err
	}
	l := &Loop{
		runner: runner, loader: loader, options: options, client: client,
		engine:     engine.New(client),
		logs:       logstream.New(runner.Console, client, entity.Name{}, logstream.AsText(runner.Out, time.TimeOnly)),
		ownSandbox: runner.Target.OwnSandbox != nil,
		shownURLs:  map[string]string{},
		manifests:  map[string]bool{},
	}
	l.logs.Tail.Filter.Names = l.showsLogsOf
	if err := l.reload(ctx, false); err != nil {
		l.Close()
		return nil, err
	}
	runner.Out.Linef("")
	return l, nil
}

// Close stops watching and disconnects.
func (l *Loop) Close() {
	l.files.Close()
	l.client.Close()
}

// Run deploys after each save, until ctx ends or stdout is closed. A closed
// stdout does not interrupt a deploy that is under way.
func (l *Loop) Run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	var following sync.WaitGroup
	defer following.Wait()
	defer stop()
	following.Go(func() { l.logs.Follow(ctx, l.runner.Target.PollInterval()) })

	idle, cancel := l.runner.Streams.UntilOutputLost(ctx)
	defer cancel()
	for {
		force := l.wait(idle)
		if idle.Err() != nil {
			return console.TimedOut(ctx)
		}
		if err := l.reload(ctx, force); err != nil && ctx.Err() == nil {
			return err
		}
	}
}

// wait returns when it is time to load again. It reports whether to deploy even if the result is the same.
func (l *Loop) wait(ctx context.Context) (force bool) {
	if l.retryDelay > 0 {
		var cancel func()
		ctx, cancel = context.WithDeadline(ctx, l.retryAt)
		defer cancel()
	}
	l.files.Wait(ctx)
	return l.failed && (l.files.Saved() || ctx.Err() != nil)
}

// reload loads the project, and deploys it if it has changed. A failed deploy is printed, not returned.
func (l *Loop) reload(ctx context.Context, force bool) error {
	start := time.Now()
	if l.files != nil {
		// Closing takes longer than many deploys do, so it comes last.
		defer l.files.Close()
	}
	l.files = l.newWatcher()
	l.loader.FS = l.files.FS()
	loaded, err := l.loader.Load(ctx)
	if err != nil {
		return err
	}
	defer loaded.Close()
	l.watchAfterHooks(loaded.HookDirectories())
	l.files.StopRecording()
	if err := l.files.Err(); err != nil && !l.warnedAboutPolling {
		l.warnedAboutPolling = true
		l.runner.Warnf("%v; looking for changes every second instead", err)
	}

	request, diags := l.newRequest(ctx, loaded)
	if fingerprint := l.newFingerprint(request, diags); fingerprint != l.fingerprint || force {
		l.fingerprint = fingerprint
		l.logs.Lock()
		defer l.logs.Unlock()
		l.recordResult(ctx, l.deploy(ctx, request, diags, start))
	}
	return nil
}

// recordResult prints a deploy's failure, and decides when to retry.
func (l *Loop) recordResult(ctx context.Context, err error) {
	l.failed = err != nil
	if errors.Is(err, openwhisk.ErrTransient) {
		l.retryDelay = min(max(2*l.retryDelay, minRetryDelay), maxRetryDelay)
		l.retryAt = time.Now().Add(l.retryDelay)
	} else {
		l.retryDelay = 0
	}
	if err == nil {
		l.options.Refresh = plan.TrustMarks // --refresh applies only until a deploy succeeds.
		return
	}
	if errors.Is(err, errStalePlan) {
		l.fingerprint = ""
		return
	}
	if !console.IsSilent(err) {
		l.runner.Errs.Error(err)
	}
	// If there has been a save since, the next deploy starts at once and reports its own result.
	if ctx.Err() != nil || l.files.Saved() {
		return
	}
	if failed, ok := errors.AsType[*engine.CheckError](err); ok && l.retryDelay == 0 {
		l.runner.Out.ChecksFailed(time.Now(), len(failed.Failures))
	} else if _, ok := errors.AsType[*engine.VerifyError](err); ok {
		l.runner.Out.VerifyFailed(time.Now())
	} else {
		l.runner.Out.NotDeployed(time.Now(), l.retryDelay)
	}
}

// showsLogsOf selects the project's own functions. In its own sandbox, it selects all but the feeds.
func (l *Loop) showsLogsOf(name entity.Name) bool {
	if l.ownSandbox {
		return !name.IsForeign()
	}
	_, declared := l.declared.Load(name)
	_, bound := l.declared.Load(name.Parent())
	return declared || bound
}

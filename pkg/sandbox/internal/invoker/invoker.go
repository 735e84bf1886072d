// Package invoker turns invocations into activations: of single actions, of
// sequences and of conductors' compositions.
package invoker

import (
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/wskctl/wskctl/pkg/sandbox/internal/apierror"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/jsonvalue"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/model"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/runner"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/store"
)

// SystemAction runs the actions of the platform's own namespaces, which have no code.
type SystemAction func(caller model.Caller, action model.Name, params jsonvalue.Object) model.Response

// Invoker runs actions and records their activations.
type Invoker struct {
	db          *store.Store
	activations *store.Activations
	system      SystemAction
	pool        *runner.Pool
	cipher      *model.Cipher
	maxInFlight int

	// lifetime is the context of every action. Close ends it.
	lifetime context.Context
	stop     context.CancelFunc
	running  sync.WaitGroup

	mu       sync.Mutex
	inFlight int
}

// Invocation is a running action. It ends in an activation.
type Invocation struct {
	ID         string
	pool       *runner.Pool
	done       chan struct{}
	activation *model.Activation
}

// call is one step of an invocation.
type call struct {
	id      string
	caller  model.Caller
	action  *model.Action
	payload any
	// cause is the ID of the parent activation, and depth is the number of its ancestors.
	cause string
	depth int
}

// New returns an invoker of the actions in db.
func New(
	db *store.Store, activations *store.Activations, system SystemAction, pool *runner.Pool, cipher *model.Cipher, maxInFlight int,
) *Invoker {
	lifetime, stop := context.WithCancel(context.Background())
	return &Invoker{
		db: db, activations: activations, system: system, pool: pool, cipher: cipher, maxInFlight: maxInFlight, lifetime: lifetime, stop: stop,
	}
}

// Start invokes a resolved action. The action keeps running if its caller goes away.
func (inv *Invoker) Start(caller model.Caller, action *model.Action, payload jsonvalue.Object) (*Invocation, error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	if inv.lifetime.Err() != nil {
		return nil, apierror.New(http.StatusServiceUnavailable, "The sandbox is closed.")
	}
	if err := inv.checkConcurrency(); err != nil {
		return nil, err
	}
	invocation := &Invocation{ID: model.NewID(), pool: inv.pool, done: make(chan struct{})}
	inv.inFlight++
	inv.running.Go(func() {
		defer close(invocation.done)
		invocation.activation = inv.invokeTopmost(inv.lifetime, call{id: invocation.ID, caller: caller, action: action, payload: payload})
		inv.mu.Lock()
		defer inv.mu.Unlock()
		inv.inFlight--
	})
	return invocation, nil
}

// CheckConcurrency refuses another invocation while too many are in flight.
func (inv *Invoker) CheckConcurrency() error {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return inv.checkConcurrency()
}

func (inv *Invoker) checkConcurrency() error {
	if inv.inFlight >= inv.maxInFlight {
		return apierror.New(http.StatusTooManyRequests,
			"Too many concurrent requests in flight (count: %d, allowed: %d).", inv.inFlight, inv.maxInFlight)
	}
	return nil
}

// Close ends every action and refuses new ones.
func (inv *Invoker) Close() error {
	inv.mu.Lock()
	inv.stop()
	inv.mu.Unlock()
	inv.running.Wait()
	return inv.pool.Close()
}

// Wait returns the activation, or false if the limit or ctx comes first. While a debugger is
// attached, the limit does not pass.
func (i *Invocation) Wait(ctx context.Context, limit time.Duration) (*model.Activation, bool) {
	ctx, cancel := i.pool.WithTimeout(ctx, limit)
	defer cancel()
	select {
	case <-i.done:
		return i.activation, true
	case <-ctx.Done():
	}
	return nil, false
}

// invokeTopmost returns the activation as a blocking caller gets it.
func (inv *Invoker) invokeTopmost(ctx context.Context, c call) *model.Activation {
	switch {
	case c.action.Exec.IsSequence():
		return inv.sequence(ctx, c, new(0))
	case c.action.IsConductor():
		return inv.compose(ctx, c, &budget{})
	}
	answer := *inv.single(ctx, c)
	// The real server answers before it has collected the logs.
	answer.Logs = []string{}
	return &answer
}

func (inv *Invoker) single(ctx context.Context, c call) *model.Activation {
	activation := c.begin()
	result := inv.run(ctx, c)
	activation.End = time.Now().UnixMilli()
	activation.Duration = new(activation.End - activation.Start)
	activation.Response = result.Response
	activation.Logs = append(activation.Logs, result.Logs...)
	activation.Annotations.Set(jsonvalue.Object{"kind": c.action.Exec.Kind, "limits": c.action.Limits, "timeout": result.TimedOut})
	if result.InitTime > 0 {
		activation.Annotations.Set(jsonvalue.Object{"initTime": result.InitTime.Milliseconds()})
	}
	inv.activations.Add(activation)
	return activation
}

func (inv *Invoker) run(ctx context.Context, c call) runner.Result {
	parameters, err := inv.cipher.Decrypt(c.action.Parameters)
	if err != nil {
		return runner.Result{Response: model.Failure(model.InternalError, "%v", err)}
	}
	job := c.job(parameters)
	if name := c.action.FullName(); name.Root() != model.Namespace {
		params, _ := job.Args.(jsonvalue.Object)
		return runner.Result{Response: inv.system(c.caller, name, params)}
	}
	return inv.pool.Run(ctx, job)
}

// begin starts the record of the call's activation.
func (c call) begin() *model.Activation {
	activation := model.NewActivation(c.id, &c.action.Meta)
	activation.Cause = c.cause
	name := c.action.FullName()
	activation.Annotations.Set(jsonvalue.Object{"path": name.String(), "waitTime": time.Since(c.caller.Arrived).Milliseconds()})
	if c.cause != "" {
		activation.Annotations.Set(jsonvalue.Object{"causedBy": model.KindSequence})
	}
	if c.action.Binding != "" {
		activation.Annotations.Set(jsonvalue.Object{"binding": c.action.Binding})
		name.Path = c.action.Binding
	}
	if pkg, packaged := name.Package(); packaged {
		activation.CalledAs = pkg.Name + "/" + name.Name
	}
	return activation
}

// child returns the call of a component of c.
func (c call) child(action *model.Action, payload any) call {
	caller := c.caller
	caller.Arrived = time.Now()
	return call{id: model.NewID(), caller: caller, action: action, payload: payload, cause: c.id, depth: c.depth + 1}
}

func (c call) job(parameters model.Parameters) runner.Job {
	job := runner.Job{Action: c.action, Env: c.environment(), Init: map[string]string{}, Args: c.payload}
	if _, isArray := c.payload.([]any); isArray {
		// Parameters cannot be merged into an array.
		return job
	}
	payload, _ := c.payload.(jsonvalue.Object)
	args := jsonvalue.Merge(parameters.Values(), payload)
	for key, parameter := range parameters {
		if !parameter.Init {
			continue
		}
		// A null parameter becomes an empty variable.
		job.Init[key] = ""
		if args[key] != nil {
			job.Init[key] = jsonvalue.Text(args[key])
		}
		delete(args, key)
	}
	job.Args = args
	return job
}

func (c call) environment() map[string]string {
	env := map[string]string{
		"__OW_API_HOST":       c.caller.APIHost,
		"__OW_NAMESPACE":      model.Namespace,
		"__OW_ACTION_NAME":    "/" + c.action.FullName().String(),
		"__OW_ACTION_VERSION": c.action.Version.String(),
		"__OW_ACTIVATION_ID":  c.id,
		"__OW_TRANSACTION_ID": c.caller.TransactionID,
		"__OW_DEADLINE":       strconv.FormatInt(time.Now().UnixMilli()+int64(c.action.Limits.Timeout), 10),
	}
	if c.action.GetsAPIKey() {
		env["__OW_API_KEY"] = c.caller.Key
	}
	return env
}

package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/apply"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/history"
	"github.com/wskctl/wskctl/pkg/internal/observe"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/preflight"
	"github.com/wskctl/wskctl/pkg/internal/redact"
)

// These errors say why a plan cannot be applied.
var (
	ErrInvalid = errors.New("the plan has errors")
	ErrDrift   = errors.New("the server has drifted")
)

// Plan is the changes that make the server match a Request.
type Plan struct {
	*plan.Plan
	Host      string
	Namespace string
	Owner     entity.Owner
	// Desired has the entities that the request declares, under the names that they get on the server.
	Desired []*entity.Entity
	// Diagnostics has those of the load, of the request and of the plan.
	Diagnostics diag.List

	client *openwhisk.Client
	// request is the caller's, with its prefix applied and its shared entities merged.
	request Request
	// fitted has the desired entities as the planner got them.
	fitted   []*entity.Entity
	planner  *plan.Planner
	state    *plan.State
	observed time.Time
	// redactor is made on first use, because a plan without changes does not need it.
	redactor func() redact.Redactor
	// apiURLs has the URL of each API that was written.
	apiURLs map[entity.Name]string
	// verified and outcome are set by Apply.
	verified *verification
	outcome  Outcome
	// err is private, so that a caller who edits Diagnostics cannot make a plan fit to apply.
	err error
}

// Err returns ErrInvalid or ErrDrift if the plan cannot be applied.
func (p *Plan) Err() error { return p.err }

// Client returns the client that the plan was made with.
func (p *Plan) Client() *openwhisk.Client { return p.client }

// Redactor returns a redactor of the credentials, and of the secrets that the plan knows.
func (p *Plan) Redactor() redact.Redactor { return p.redactor() }

// Plan compares the request with the server, and writes nothing. It plans even
// a request that has errors, so that those that only the server can reveal come
// with them in the plan's Diagnostics. An error says that the server could not
// be read, and the caller should then report the request's own Diagnostics too.
func (e *Engine) Plan(ctx context.Context, request *Request) (*Plan, error) {
	r := *request
	r.diags = slices.Clone(r.diags)
	if r.singleEntityCatalog != nil {
		return e.planAlone(ctx, r, plan.NewState())
	}
	r.planAgain = func(ctx context.Context) (*Plan, error) { return e.Plan(ctx, request) }
	r.spool = &history.Spool{}
	if r.rollback != nil {
		return e.planRollback(ctx, r)
	}

	listing, stop := e.startListing(ctx)
	defer stop()
	// The names in a saved plan have their prefix already.
	if r.options.Prefix != "" && r.reviewed == nil {
		namespace, err := listing.Namespace()
		if err != nil {
			return nil, err
		}
		r.applyPrefix(namespace)
	}
	listing.Extend(r.expectedCounts(), plan.FirstReads(r.plan.Desired))

	// If either of these fails, Wait returns the error.
	namespace, _ := listing.Namespace()
	catalog, _ := listing.Catalog()
	// The marks are computed while the lists are still on their way.
	p := e.startPlan(r, namespace, catalog)
	var readingHistory sync.WaitGroup
	defer readingHistory.Wait()
	state, err := listing.Wait(func(lists *plan.State) {
		reads := p.earlyReads(lists)
		listing.ReadAhead(reads)
		p.request.history = e.findHistory(p.Owner, lists)
		p.request.readHistoryAhead(ctx, lists, reads, &readingHistory)
	})
	if err != nil {
		return nil, err
	}
	if err := p.request.checkGateway(state.GatewayFailure); err != nil {
		return nil, err
	}
	if r.options.Shared {
		p.request.plan = plan.Share(r.plan, state)
		p = e.startPlan(p.request, namespace, catalog)
	}
	if r.options.KeepSecrets {
		return e.planKeepingSecrets(ctx, p, state, listing.Started)
	}
	return p.finish(ctx, state, listing.Started)
}

// earlyReads returns the reads that the lists alone show to be needed, such as
// the old code of an edited function, so that they overlap those of the triggers.
func (p *Plan) earlyReads(lists *plan.State) []plan.Read {
	// The entities of a shared request are not final yet.
	if p.request.options.Shared {
		return nil
	}
	_, reads := p.planner.Make(lists)
	return slices.DeleteFunc(reads, func(read plan.Read) bool { return read.Feed != nil || lists.Entities[read.Name] == nil })
}

// planAlone plans without a listing. It reads only the request's entities and what they refer to.
func (e *Engine) planAlone(ctx context.Context, r Request, state *plan.State) (*Plan, error) {
	namespace, err := e.client.Namespace(ctx)
	if err != nil {
		return nil, err
	}
	state.Catalog = *r.singleEntityCatalog
	return e.startPlan(r, namespace, state.Catalog).finish(ctx, state, time.Now())
}

// startPlan fits the request to the server, and does the planning that needs no state.
func (e *Engine) startPlan(r Request, namespace string, catalog entity.Catalog) *Plan {
	p := &Plan{
		Host: e.client.Host(), Namespace: namespace, Owner: r.Owner(), Desired: r.Desired(),
		client: e.client, request: r, apiURLs: map[entity.Name]string{},
	}
	r.plan.Desired = r.fitToServer(catalog, &p.Diagnostics)
	p.fitted = r.plan.Desired
	p.planner = plan.New(r.plan, namespace, e.client.Key())
	return p
}

// finish reads what the planner asks for until it has a plan, and then checks the plan.
func (p *Plan) finish(ctx context.Context, state *plan.State, observed time.Time) (*Plan, error) {
	r := &p.request
	p.state = state
	p.observed = observed
	state.Host = p.Host
	for p.Plan == nil {
		var reads []plan.Read
		state.Now = p.client.Now()
		p.Plan, reads = p.planner.Make(state)
		if err := observe.ReadAll(ctx, p.client, reads, state); err != nil {
			return nil, apply.RedactError(p.client.Redactor(p.Desired...), err)
		}
	}
	p.redactor = sync.OnceValue(p.newRedactor)
	for _, change := range p.Changes {
		for i, field := range change.Fields {
			change.Fields[i].OldText = p.redactor().Redact(field.OldText)
			change.Fields[i].NewText = p.redactor().Redact(field.NewText)
		}
	}
	r.markDeleted(p.Changes)

	p.Diagnostics = slices.Concat(
		r.diags, p.checkDestinations(), p.Plan.Diagnostics, p.Diagnostics,
		p.checkCode(ctx), p.checkHistory(), p.checkReviewed(ctx),
		r.reportUnsupported(p), r.checkUnread(p), r.checkFeedDefaults(p), r.review(p),
	)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case p.Diagnostics.HasErrors():
		p.err = ErrInvalid
	case r.options.FailOnDrift && p.HasDrift():
		p.err = diag.Wrap(ErrDrift, diag.Drift,
			diag.Alternative{Text: "bring the changes into the manifests"},
			diag.Alternative{Text: "undo them", Option: diag.OptionRepairDrift})
	}
	return p, nil
}

// checkCode looks at the code that is to be sent, unless the server has had it before or an earlier plan has looked.
func (p *Plan) checkCode(ctx context.Context) diag.List {
	if p.request.rollback != nil || p.request.undoes || p.request.reviewed != nil {
		return nil
	}
	return slices.Concat(CheckCodeSizes(ctx, p.client.Platform(), p.uploads()), preflight.Check(ctx, p.state.Catalog, p.uploads()))
}

// newRedactor knows the secrets that the manifests have, and those on the server, which the manifests may have replaced.
func (p *Plan) newRedactor() redact.Redactor {
	holders := p.request.Desired()
	for _, live := range p.state.Entities {
		if live.Kind == entity.API || live.Mark != nil && len(live.Mark.Secrets.Names) > 0 {
			holders = append(holders, live.Secrets())
		}
	}
	for _, change := range p.Changes {
		// An API holds the passwords of its functions, which need not be declared.
		if change.Desired != nil && change.Desired.Kind == entity.API {
			holders = append(holders, change.Desired)
		}
	}
	return p.client.Redactor(holders...)
}

// uploads lists the functions whose code is to be sent.
func (p *Plan) uploads() []*entity.Entity {
	var uploads []*entity.Entity
	for _, change := range p.Changes {
		if change.Desired != nil && change.Desired.Exec.Code != nil && !change.Function.KeepExec {
			uploads = append(uploads, change.Desired)
		}
	}
	return uploads
}

// URLs lists where the desired web functions and APIs answer. Only the gateway
// knows the URL of an API, so a new one is listed once Apply has returned.
func (p *Plan) URLs() []plan.URL {
	var urls []plan.URL
	for _, e := range p.Desired {
		url := p.apiURLs[e.Name]
		if live := p.state.Entities[e.Name]; e.IsWeb() {
			url = p.client.WebURLOf(p.Namespace, e)
		} else if url == "" && e.Kind == entity.API && live != nil {
			url = live.Hosting.URL
		}
		if url != "" && !slices.Contains(p.Unsupported, e.Name) {
			urls = append(urls, plan.URL{Name: e.Name, URL: url, Routes: e.Routes()})
		}
	}
	return urls
}

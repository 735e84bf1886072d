package controller

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/wskctl/wskctl/pkg/sandbox/internal/access"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/apierror"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/invoker"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/jsonvalue"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/model"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/store"
)

func (c *Controller) routeAction(r *request, name model.Name, rest path) (reply, error) {
	if err := r.checkEntityPath(name, nil); err != nil {
		return reply{}, err
	}
	switch {
	case len(rest) == 1 && rest[0] == "" && r.Method == http.MethodGet:
		return c.listPackageActions(r, name)
	case len(rest) == 1 && rest[0] != "":
		name = name.Child(rest[0])
		rest = nil
	}
	if err := r.checkEntityPath(name, rest); err != nil {
		return reply{}, err
	}
	switch r.Method {
	case http.MethodGet:
		return respondOK(c.getAction(r, name))
	case http.MethodPost:
		return c.invokeAction(r, name)
	}
	if err := c.checkWritable(name); err != nil {
		return reply{}, err
	}
	if r.Method == http.MethodPut {
		return c.respondWithAction(c.putAction(r, name))
	}
	return c.respondWithAction(remove[*model.Action](r.Context(), c.db, name, nil))
}

// respondWithAction answers a write, which must not show the code that a read would withhold.
func (c *Controller) respondWithAction(action *model.Action, err error) (reply, error) {
	if err != nil || !c.platform.Withholds(action) {
		return respondOK(action, err)
	}
	shown := *action
	shown.Exec.Code = nil
	return respondOK(&shown, nil)
}

func (c *Controller) checkWritable(action model.Name) error {
	name, packaged := action.Package()
	if err := access.Own(action); err != nil || !packaged {
		return err
	}
	pkg, err := store.Get[*model.Package](c.db, name)
	if err == nil && pkg.IsBinding() {
		return apierror.BadRequest("Operation not permitted on package binding.")
	}
	return err
}

func (c *Controller) listPackageActions(r *request, pkg model.Name) (reply, error) {
	target, _, err := c.db.ResolvePackage(pkg)
	err = cmp.Or(access.Package(c.db, pkg), err)
	if err != nil {
		return reply{}, err
	}
	return c.list(r, actionsIn(target))
}

func (c *Controller) getAction(r *request, name model.Name) (*model.Action, error) {
	withCode := r.flag("code", true)
	action, err := c.db.ResolveAction(name)
	err = cmp.Or(access.Use(c.db, name), r.queryErr, err)
	if err != nil {
		return nil, err
	}
	if withCode && c.platform.Withholds(action) {
		return nil, apierror.New(http.StatusForbidden, "The code of this action cannot be downloaded, as it has the annotation disable-download.")
	}
	if withCode {
		action.Binding = ""
	} else {
		action.Exec.Code = nil
	}
	return action, nil
}

func (c *Controller) putAction(r *request, name model.Name) (*model.Action, error) {
	put, overwrite, err := r.readPut()
	if err != nil {
		return nil, err
	}
	change, err := put.Action()
	components, isSequence := change.Sequence()
	err = cmp.Or(err, access.Use(c.db, components...))
	if err != nil {
		return nil, err
	}
	var sent model.Parameters
	stored, err := upsert(r.Context(), c.db, name, overwrite, func(old *model.Action) (*model.Action, error) {
		action, err := change.Apply(name, old)
		if err != nil {
			return nil, err
		}
		if isSequence {
			err = invoker.CheckSequence(c.db, name, components)
		}
		sent = action.Parameters
		action.Parameters = c.cipher.Encrypt(sent)
		return action, err
	})
	if err != nil {
		return nil, err
	}
	// The real server encrypts only the copy that it stores.
	answer := *stored
	answer.Parameters = sent
	return &answer, nil
}

func (c *Controller) invokeAction(r *request, name model.Name) (reply, error) {
	if err := c.admitInvocation(name); err != nil {
		return reply{}, err
	}
	blocking := r.flag("blocking", false)
	resultOnly := r.flag("result", false)
	wait := parameter(r, "timeout", maxBlockingWait, parseWait)
	payload, err := r.readPayload()
	if err != nil {
		return reply{}, err
	}
	invocation, err := c.startInvocation(r.caller, name, payload)
	if err != nil {
		return reply{}, err
	}
	pending := r.accepted(invocation.ID)
	if !blocking {
		return pending, nil
	}
	// Even a debugger must not hold this answer back, since clients expect it and then poll.
	ctx, cancel := context.WithTimeout(r.Context(), wait)
	defer cancel()
	activation, finished := invocation.Wait(ctx, wait)
	if !finished {
		return pending, nil
	}
	answer := reply{status: statusOf(activation.Response.Outcome), value: activation}
	if _, isArray := activation.Response.Result.([]any); resultOnly || isArray {
		answer.value = activation.Response.Result
	}
	return answer, nil
}

// admitInvocation applies the throttles and checks access. A call counts against the throttle
// even if its action does not exist.
func (c *Controller) admitInvocation(action model.Name) error {
	return cmp.Or(c.invocations.allow(), c.invoker.CheckConcurrency(), access.Use(c.db, action))
}

func (c *Controller) startInvocation(caller model.Caller, name model.Name, payload jsonvalue.Object) (*invoker.Invocation, error) {
	action, err := c.db.ResolveAction(name)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(access.Use(c.db, action.Exec.Components...), action.CheckFinal(payload)); err != nil {
		return nil, err
	}
	return c.invoker.Start(caller, action, payload)
}

// accepted names an activation in the reply's header, and returns the reply
// for a caller that does not wait for it.
func (r *request) accepted(id string) reply {
	r.replyHeader.Set(activationIDHeader, id)
	return reply{status: http.StatusAccepted, value: map[string]string{"activationId": id}}
}

func parseWait(text string) (time.Duration, string) {
	millis, err := strconv.ParseInt(text, 10, 32)
	if err != nil || millis <= 0 || millis > maxBlockingWait.Milliseconds() {
		return 0, fmt.Sprintf("Timeout must be number of milliseconds up to %d.", maxBlockingWait.Milliseconds())
	}
	return time.Duration(millis) * time.Millisecond, ""
}

func statusOf(outcome model.Outcome) int {
	switch outcome {
	case model.Success:
		return http.StatusOK
	case model.InternalError:
		return http.StatusInternalServerError
	default:
		return http.StatusBadGateway
	}
}

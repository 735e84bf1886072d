package controller

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/sandbox/internal/apierror"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/apimgmt"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/jsonvalue"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/model"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/web"
)

const webMethods = "OPTIONS, GET, DELETE, POST, PUT, HEAD, PATCH"

// webCall is a path of the form /api/v1/web/NAMESPACE/PACKAGE/NAME.EXTENSION/REST.
type webCall struct {
	action    model.Name
	extension web.Extension
	rest      string
}

func parseWebCall(r *request, segments path) (webCall, bool) {
	segments, isWeb := segments.after("web")
	if !isWeb || len(segments) < 3 || !slices.Contains(strings.Split(webMethods, ", "), r.Method) {
		return webCall{}, false
	}
	if slices.ContainsFunc(segments[:3], func(segment string) bool { return !model.ValidName(segment) }) {
		return webCall{}, false
	}
	call := webCall{action: model.Name{Path: segments[0]}}
	if segments[1] != "default" {
		call.action.Path += "/" + segments[1]
	}
	call.action.Name, call.extension = web.SplitExtension(segments[2])
	escaped := strings.Split(r.URL.EscapedPath(), "/")
	for _, segment := range escaped[len(escaped)-len(segments[3:]):] {
		call.rest += "/" + segment
	}
	return call, true
}

func (c *Controller) callWebAction(r *request, call webCall) (reply, error) {
	if action := apimgmt.Find(call.action); action != nil {
		return c.manageAPI(r, action, call.extension)
	}
	action, err := c.db.ResolveAction(call.action)
	if err != nil || !action.Annotations.IsTrue("web-export") {
		return reply{}, apierror.NotFound()
	}
	if err := c.admitInvocation(action.FullName()); err != nil {
		return reply{}, err
	}
	body, err := r.readBytes()
	if err != nil {
		return reply{}, err
	}
	isPreflight := r.Method == http.MethodOptions
	if !action.Annotations.IsTrue("web-custom-options") {
		r.allowCrossOrigin(webMethods, cmp.Or(r.Header.Get("Access-Control-Request-Headers"), corsHeaders))
		if isPreflight {
			return reply{status: http.StatusOK}, nil
		}
	}
	incoming := web.Request{HTTP: r.Request, Body: body, Path: call.rest, Authenticated: r.caller.Key != ""}
	if err := incoming.Admit(action); err != nil && !isPreflight {
		return reply{}, err
	}
	args, err := incoming.Arguments(action)
	if err != nil {
		return reply{}, err
	}
	if c.platform.HTTPEvent {
		args["http"] = incoming.Event(action)
	}
	return c.answerWithAction(r, action, args, call.extension)
}

// answerWithAction runs a web action with its owner's key, whoever calls it.
func (c *Controller) answerWithAction(r *request, action *model.Action, args jsonvalue.Object, extension web.Extension) (reply, error) {
	owner := r.caller
	owner.Key = c.keys[0]
	invocation, err := c.invoker.Start(owner, action, args)
	if err != nil {
		return reply{}, err
	}
	r.replyHeader.Set(activationIDHeader, invocation.ID)
	activation, finished := invocation.Wait(r.Context(), maxBlockingWait)
	if !finished {
		return reply{}, apierror.New(http.StatusAccepted, "Response not yet ready.")
	}
	return r.render(activation.Response, extension)
}

// manageAPI runs an action of the system, so it neither counts against the
// namespace's throttle nor leaves an activation there.
func (c *Controller) manageAPI(r *request, action apimgmt.Action, extension web.Extension) (reply, error) {
	body, err := r.readBytes()
	if err != nil {
		return reply{}, err
	}
	r.allowCrossOrigin(webMethods, cmp.Or(r.Header.Get("Access-Control-Request-Headers"), corsHeaders))
	if r.Method == http.MethodOptions {
		return reply{status: http.StatusOK}, nil
	}
	args, err := web.Request{HTTP: r.Request, Body: body, Authenticated: r.caller.Key != ""}.Arguments(&model.Action{})
	if err != nil {
		return reply{}, err
	}
	if c.platform.GatewayTakesKey && r.caller.Key != "" {
		uuid, _, _ := strings.Cut(r.caller.Key, ":")
		args = jsonvalue.Merge(jsonvalue.Object{"accesstoken": "unused", "spaceguid": uuid}, args)
	}
	scheme, _, _ := strings.Cut(r.caller.APIHost, "://")
	return r.render(action.Run(apimgmt.Call{Gateway: &c.gateway, Origin: scheme + "://" + r.Host, Args: args}), extension)
}

func (r *request) render(result model.Response, extension web.Extension) (reply, error) {
	response, err := extension.Render(result)
	if err != nil {
		return reply{}, err
	}
	for name, values := range response.Header {
		r.replyHeader[name] = append(r.replyHeader[name], values...)
	}
	return reply{status: response.Status, raw: response.Body}, nil
}

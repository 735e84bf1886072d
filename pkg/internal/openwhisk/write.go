package openwhisk

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// errMissingSecret stops a request that would send null in the place of a secret.
var errMissingSecret = diag.Advise(errors.New("one of its secrets is not at hand"), "deploy it with its secrets")

// Put is one write of an entity.
type Put struct {
	Entity *entity.Entity
	// Mark is sent with the time of the write. If it is nil, the entity's mark is removed.
	Mark *entity.Mark
	// Create makes the write fail with ErrExists rather than overwrite.
	Create bool
	// AnnotationsOnly leaves all else on the server as it is.
	AnnotationsOnly bool
	// KeepExec leaves a function's code on the server as it is.
	KeepExec bool
	// Limits are merged into the function's existing limits by the server.
	Limits entity.Limits
	// DropAnnotations are removed from a function, whose annotations the server would otherwise merge. The
	// server ignores them in a write that carries a sequence.
	DropAnnotations []string
	// Urgent sends the write at once, however many requests are in flight or waiting.
	Urgent bool
}

// putBody is the body of a write. The server keeps a field that is left out, and clears one that is an
// empty list.
type putBody struct {
	Version        string           `json:"version,omitempty"`
	Annotations    []keyValue       `json:"annotations"`
	DelAnnotations []string         `json:"delAnnotations,omitempty"`
	Parameters     []keyValue       `json:"parameters,omitzero"`
	Publish        *bool            `json:"publish,omitempty"`
	Binding        *bindingDocument `json:"binding,omitempty"`
	Limits         entity.Limits    `json:"limits,omitempty"`
	Trigger        string           `json:"trigger,omitempty"`
	Action         string           `json:"action,omitempty"`
}

// Put writes an entity. Repeating it is harmless, because the mark's version
// is sent; but a create whose answer was lost ends in ErrExists.
func (c *Client) Put(ctx context.Context, put Put) error {
	_, err := c.put(ctx, put, nil)
	return err
}

// PutRule is Put for a rule, and reports whether the rule is now active.
func (c *Client) PutRule(ctx context.Context, put Put) (active bool, err error) {
	a, err := c.put(ctx, put, nil)
	if err != nil {
		return false, err
	}
	var rule document
	if json.Unmarshal(a.body, &rule) != nil || rule.Status == "" {
		err = c.getJSON(ctx, entityPath(entity.Rule, put.Entity.Name), &rule)
	}
	return rule.Status == statusActive, err
}

// put writes an entity. The code that the server echoes goes to echoed, unless that is nil.
func (c *Client) put(ctx context.Context, put Put, echoed *bytes.Buffer) (a answer, err error) {
	e := put.Entity
	if e.Parameters.HasMissing() || e.Annotations.HasMissing() {
		return answer{}, errMissingSecret
	}
	namespace, err := c.Namespace(ctx)
	if err != nil {
		return answer{}, err
	}
	opening := [][]byte{[]byte("{")}
	if e.Kind == entity.Function && !put.KeepExec && !put.AnnotationsOnly {
		release, err := c.reserve(ctx, sentSize(e.Exec.Code))
		if err != nil {
			return answer{}, err
		}
		defer release()
		opening, err = openWithExec(ctx, e.Exec)
		if err != nil {
			return answer{}, fmt.Errorf("packing the code: %w", err)
		}
	}
	path := fmt.Sprintf("%s?overwrite=%t", entityPath(e.Kind, e.Name), !put.Create)
	err = c.Retry(ctx, func() error {
		// The body is made again for each attempt, so that the mark has the time of the write.
		if put.Mark != nil {
			put.Mark = new(*put.Mark)
			put.Mark.Written = c.Now()
		}
		rest := []byte(entity.Encode(newPutBody(put, namespace)))
		r := request{method: http.MethodPut, path: path, body: append(opening, rest[1:]), code: io.Discard, urgent: put.Urgent}
		if echoed != nil {
			echoed.Reset()
			r.code = echoed
		}
		a, err = c.send(ctx, r)
		if err != nil {
			return err
		}
		return c.confirmPut(ctx, a, e, put.Mark)
	})
	return a, err
}

func newPutBody(put Put, namespace string) putBody {
	e := put.Entity
	body := putBody{Version: e.Version, Annotations: toList(e.Annotations), DelAnnotations: put.DropAnnotations}
	if e.Feed != nil {
		feed := entity.String(e.Feed.Name.Qualified(namespace))
		body.Annotations = append(body.Annotations, keyValue{Key: entity.AnnotationFeed, Value: feed})
	}
	if put.Mark != nil {
		body.Version = put.Mark.Version
		body.Annotations = append(body.Annotations, keyValue{Key: entity.AnnotationMark, Value: put.Mark.JSON()})
	} else if e.Kind == entity.Function {
		body.DelAnnotations = append([]string{entity.AnnotationMark}, put.DropAnnotations...)
	}
	if put.AnnotationsOnly {
		return body
	}
	if e.Kind == entity.Rule {
		body.Trigger = e.Trigger.Qualified(ownNamespace)
		body.Action = e.Function.Qualified(ownNamespace)
		return body
	}
	body.Parameters = toList(e.Parameters)
	body.Limits = put.Limits
	if e.Kind == entity.Package {
		body.Publish = &e.Publish
	}
	if e.IsBinding() {
		body.Binding = &bindingDocument{cmp.Or(e.Binding.Namespace, ownNamespace), e.Binding.Base}
	}
	return body
}

// openWithExec returns the start of a body, `{"exec":{…},`. The code has pieces
// of its own so that it is encoded once and never copied.
func openWithExec(ctx context.Context, exec entity.Exec) ([][]byte, error) {
	fields := execDocument{Kind: exec.Runtime, Main: exec.Main, Image: exec.Image}
	for _, component := range exec.Components {
		fields.Components = append(fields.Components, component.Qualified(ownNamespace))
	}
	object := entity.Encode(fields)
	if exec.Code == nil {
		return [][]byte{[]byte(`{"exec":` + object + ",")}, nil
	}
	code, err := escapeCode(ctx, exec.Code)
	return slices.Concat([][]byte{[]byte(`{"exec":{"code":"`)}, code, [][]byte{[]byte(`",` + object[1:] + ",")}), err
}

func toList(values entity.Values) []keyValue {
	list := make([]keyValue, 0, len(values))
	for _, key := range values.Keys() {
		value := values[key]
		list = append(list, keyValue{Key: key, Value: value.JSON, Init: value.Env, Encryption: value.Encryption})
	}
	return list
}

// Delete deletes an entity. One that is gone already counts as deleted.
func (c *Client) Delete(ctx context.Context, kind entity.Kind, name entity.Name) error {
	if kind == entity.API {
		return c.deleteAPI(ctx, name)
	}
	_, err := c.delete(ctx, kind, name)
	return err
}

// DeleteFunctionIf deletes a function whose name someone else may take as soon as it is free. A delete
// that got no answer is repeated only if the function that then has the name is still the one meant.
func (c *Client) DeleteFunctionIf(ctx context.Context, name entity.Name, isMeant func(*entity.Live) bool) error {
	isRepeat := false
	err := c.Retry(ctx, func() error {
		if isRepeat {
			live, err := c.Get(ctx, entity.Function, name)
			if err != nil || !isMeant(live) {
				return err
			}
		}
		isRepeat = true
		_, err := c.send(ctx, request{method: http.MethodDelete, path: entityPath(entity.Function, name), code: io.Discard})
		return err
	})
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

func (c *Client) delete(ctx context.Context, kind entity.Kind, name entity.Name) (a answer, err error) {
	err = c.Retry(ctx, func() error {
		a, err = c.send(ctx, request{method: http.MethodDelete, path: entityPath(kind, name), code: io.Discard})
		if err != nil || a.isEntity(name) {
			return err
		}
		return c.confirmGone(ctx, a, kind, name)
	})
	if errors.Is(err, ErrNotFound) {
		return answer{}, nil
	}
	return a, err
}

// SetRuleActive enables or disables a rule. Enabling also links it to its trigger again.
func (c *Client) SetRuleActive(ctx context.Context, name entity.Name, active bool) error {
	status := statusInactive
	if active {
		status = statusActive
	}
	body := jsonBody(map[string]string{"status": status})
	return c.Retry(ctx, func() error {
		a, err := c.send(ctx, request{method: http.MethodPost, path: entityPath(entity.Rule, name), body: body})
		if err != nil {
			return err
		}
		return c.confirmStatus(ctx, a, name, status)
	})
}

package model

import (
	"cmp"

	"github.com/wskctl/wskctl/pkg/sandbox/internal/jsonvalue"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/refusal"
)

// Rule invokes an action when a trigger fires.
type Rule struct {
	Meta
	Trigger Name `json:"trigger"`
	Action  Name `json:"action"`
}

// Collection returns Rules.
func (*Rule) Collection() Collection { return Rules }

// Row implements Entity. Rules are listed from their documents and not from
// a view, so their numbers are not rounded.
func (r *Rule) Row() Row { return Row{Meta: r.Meta, Trigger: r.Trigger, Action: r.Action} }

// Status says whether a rule is enabled.
type Status string

// The statuses of a rule.
const (
	Active   Status = "active"
	Inactive Status = "inactive"
)

// ReadStatus reads a request to change a rule's status.
func ReadStatus(body any) (Status, error) {
	object, _ := body.(jsonvalue.Object)
	text, ok := object["status"].(string)
	if !ok {
		return "", refusal.Malformed("key not found: status")
	}
	switch status := Status(trim(text)); status {
	case Active, Inactive:
		return status, nil
	case "":
		return "", unmet("argument undefined")
	default:
		return "", unmet(string(status) + " is not a recognized rule state")
	}
}

// RulePut is a request to write a rule. A zero name was not sent.
type RulePut struct {
	Trigger Name
	Action  Name
	put     Put
}

// Rule reads the rest of the body as a rule's.
func (p Put) Rule() (RulePut, error) {
	request := RulePut{
		Trigger: optional(p.members, "trigger", readName),
		Action:  optional(p.members, "action", readName),
		put:     p.withMeta(),
	}
	return request, p.members.err
}

// Apply returns the rule that the request makes of old, which is nil on a create.
func (r RulePut) Apply(name Name, old *Rule) (*Rule, error) {
	old = cmp.Or(old, &Rule{})
	rule := &Rule{
		Meta:    r.put.meta(name, old.Meta),
		Trigger: cmp.Or(r.Trigger, old.Trigger),
		Action:  cmp.Or(r.Action, old.Action),
	}
	if rule.Trigger == (Name{}) || rule.Action == (Name{}) {
		return nil, refusal.BadRequest("rule requires a valid trigger and a valid action")
	}
	return rule, nil
}

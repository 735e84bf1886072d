package plan

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// A plan shows these in place of a value.
const (
	maskedSecret = "(secret)"
	// maskedUnknown is for live values that we cannot be sure to have set.
	maskedUnknown = "(hidden)"
	// maskedCiphertext is for a value that cannot be compared, and so may be the same as the new one.
	maskedCiphertext = "(encrypted)"
)

// diff finds the differences between one entity's desired and live state, as far
// as that needs no further reads and no other part of the plan.
type diff struct {
	server *State
	// compareAll says that even an API's backend, which may go by several names, must match.
	compareAll bool
	change     *Change
	want       *entity.Entity
	live       *entity.Live
	// was is the live entity's mark, or zero if it has none.
	was entity.Mark

	// trustOld says that the live values are those that the mark describes.
	trustOld     bool
	unlinked     bool
	codeTampered bool
	// autoexecuted says that OpenServerless seems to have rewritten the function, and
	// that live has been set back to what it was before.
	autoexecuted bool
}

// comparison is a diff within a run, so it can ask for more state and report diagnostics.
type comparison struct {
	*run
	diff
}

// describe lists the fields of a new entity.
func describe(want *entity.Entity) []Field {
	blank := &entity.Live{Entity: entity.Entity{Annotations: entity.Values{}}}
	if want.Annotations[entity.AnnotationAPIKey].JSON == entity.Bool(false) {
		blank.Annotations[entity.AnnotationAPIKey] = want.Annotations[entity.AnnotationAPIKey]
	}
	c := diff{change: &Change{}, want: want, live: blank}
	c.compareListed()
	c.compareValues(byFieldPath(want.Parameters), nil, exactly)
	c.compareText("runtime", "", want.Exec.Runtime)
	c.compareExecFields()
	if want.Exec.Code != nil {
		c.add(Field{Path: "code", Op: Added, New: describeCode(want.Exec.Code)})
	}
	if want.Feed != nil {
		c.compareValues(prefixed(entity.FieldFeed, want.Feed.Parameters), nil, exactly)
	}
	if want.Disabled {
		c.compareText("enabled", "", "false")
	}
	c.sortFields()
	return c.change.Fields
}

func (c *diff) add(field Field) { c.change.Fields = append(c.change.Fields, field) }

func (c *diff) sortFields() {
	slices.SortStableFunc(c.change.Fields, func(a, b Field) int { return strings.Compare(a.Path, b.Path) })
}

// compareListed compares what lists show.
func (c *diff) compareListed() {
	// OpenServerless rewrites a function when it runs it on request, which is not drift.
	if before := c.live.BeforeAutoexec(); before != nil && c.want.Annotations[entity.AnnotationAutoexec].JSON == entity.Bool(true) {
		c.live = before
		c.autoexecuted = true
	}
	want := c.want
	live := c.live
	c.trustOld = !c.autoexecuted && live.MatchesMark() && !c.was.Pending && !c.was.SameSpec(c.change.Mark)
	if want.Version != "" {
		c.compareText("version", live.Version, want.Version)
	}
	c.compareFlag("publish", live.Publish, want.Publish)
	c.compareText("bind", live.Binding.String(), want.Binding.String())
	c.compareText("feed", feedName(&live.Entity).String(), feedName(want).String())
	c.compareText("trigger", live.Trigger.String(), want.Trigger.String())
	c.compareText("function", live.Function.String(), want.Function.String())
	c.compareText("deletionPolicy", policy(c.was.Orphan), policy(want.Orphan))
	c.compareLimits()
	c.mentionKeptLimits()
	c.compareAPI()
	annotations := live.Annotations
	if _, declared := want.Annotations[entity.AnnotationAPIKey]; want.Kind == entity.Function && !declared {
		// The function's format leaves this one to the server.
		annotations = maps.Clone(annotations)
		delete(annotations, entity.AnnotationAPIKey)
	}
	c.compareValues(prefixed(entity.FieldAnnotations, want.Annotations),
		prefixed(entity.FieldAnnotations, annotations), entity.JSON.ApproxEqual)
	if want.Kind != entity.Function {
		return
	}
	for _, key := range annotations.Keys() {
		if _, wanted := want.Annotations[key]; !wanted {
			c.change.Function.DropAnnotations = append(c.change.Function.DropAnnotations, key)
		}
	}
}

// compareLimits leaves alone a limit that we never set, as the server does not
// tell what its default is.
func (c *diff) compareLimits() {
	c.change.Function.Limits = entity.Limits{}
	for _, limit := range entity.AllLimits() {
		value, declared := c.want.Limits[limit]
		if _, dropped := c.was.Limits[limit]; !declared && !dropped {
			continue
		}
		if !declared {
			value = c.server.Catalog.DefaultLimit(limit)
		}
		c.change.Function.Limits[limit] = value
		old := ""
		if current, set := c.live.Limits[limit]; set {
			old = c.want.FormatLimit(limit, current)
		}
		if text := c.want.FormatLimit(limit, value); declared {
			c.compareText("limits."+string(limit), old, text)
		} else if old != text {
			c.compareText("limits."+string(limit), old, text+" (the default)")
		}
	}
}

// mentionKeptLimits shows the limits that someone else's write may have set and
// that the repair leaves. They are not reset, because they may as well be the
// server's own defaults, or date from before the function was adopted.
func (c *diff) mentionKeptLimits() {
	if c.change.Action != Update || c.live.Mark == nil || c.was.Pending || c.live.MatchesMark() {
		return
	}
	var kept []string
	for _, limit := range entity.AllLimits() {
		value, set := c.live.Limits[limit]
		_, written := c.change.Function.Limits[limit]
		if set && !written && value != c.server.Catalog.DefaultLimit(limit) {
			kept = append(kept, fmt.Sprintf("limits.%s = %s", limit, c.want.FormatLimit(limit, value)))
		}
	}
	if len(kept) > 0 {
		c.change.Reason = "keeps " + strings.Join(kept, " and ") + ", which the manifest does not declare; declare a limit to set it"
	}
}

// compareFetched compares what only a read of the entity shows.
func (c *comparison) compareFetched() {
	inherited, known := c.inherited()
	if c.want.Kind == entity.Function {
		c.compareExec()
	} else {
		c.fetch(c.live)
	}
	if c.live.Detail == entity.Listed {
		return
	}
	// The server merges in inherited parameters with no sign of their origin.
	own := maps.Clone(c.live.Parameters)
	maps.DeleteFunc(own, func(name string, value entity.Value) bool {
		wanted, declared := c.want.Parameters[name]
		if from, ok := inherited[name]; ok && (from.JSON == value.JSON || value.IsEncrypted()) {
			return !declared || wanted.JSON != value.JSON && !value.IsEncrypted()
		}
		return !known && !declared
	})
	c.trustOld = c.trustOld && known
	c.compareValues(byFieldPath(c.want.Parameters), byFieldPath(own), exactly)
}

// inherited returns the live parameters of a function's package or a binding's target.
func (c *comparison) inherited() (values entity.Values, known bool) {
	name := c.live.Name.Parent()
	if c.live.IsBinding() {
		name = c.live.Binding
	}
	if name.IsZero() {
		return nil, true
	}
	source := c.find(entity.Package, name)
	if source == nil || !c.fetch(source) {
		return nil, false
	}
	return source.Parameters, true
}

// compareLink compares a rule with its trigger's record of it, because that record decides what fires.
func (c *diff) compareLink(trigger *entity.Live) {
	var link entity.Link
	var linked bool
	if trigger != nil {
		link, linked = trigger.Links[c.live.Name]
	}
	c.unlinked = !linked || link.Function != c.live.Function
	// Enabling a rule creates a missing link, but only a write corrects a wrong one.
	c.change.Rule.StatusOnly = c.markIsCurrent() && len(c.change.Fields) == 0 && (!c.unlinked || !linked && !c.want.Disabled)
	c.change.Rule.ActiveAfterWrite = link.Active
	c.compareFlag("enabled", link.Active, !c.want.Disabled)
}

func exactly(a, b entity.JSON) bool { return a == b }

// compareValues compares two sets of values, whose keys are field paths.
func (c *diff) compareValues(want, live entity.Values, equal func(a, b entity.JSON) bool) {
	for _, path := range want.Keys() {
		value := want[path]
		switch old, exists := live[path]; {
		case !exists:
			c.add(Field{Path: path, Op: Added, New: show(value), Source: c.sourceOf(value)})
		case old.IsEncrypted() && c.maySecretDiffer(value):
			c.add(Field{Path: path, Op: Modified, Old: maskedCiphertext, New: maskedSecret, Source: c.sourceOf(value), OverwritesSecret: true})
		case old.Env == value.Env && (old.IsEncrypted() || equal(old.JSON, value.JSON)):
		case value.Secret:
			// A route's password only follows that of its function.
			overwrites := !value.Kept && (c.live == nil || c.live.Kind != entity.API)
			c.add(Field{Path: path, Op: Modified, Old: maskedSecret, New: maskedSecret, Source: c.sourceOf(value), OverwritesSecret: overwrites})
		default:
			c.add(Field{Path: path, Op: Modified, Old: c.showOld(path, old), New: show(value), OverwritesSecret: c.was.WasSecret(path)})
		}
	}
	for _, path := range live.Keys() {
		if _, wanted := want[path]; !wanted {
			c.add(Field{Path: path, Op: Removed, Old: c.showOld(path, live[path])})
		}
	}
}

// mentionEncryptedParameters lists the plain parameters that a write puts in the place of ciphertext, unless the mark
// shows that they are the same. They cannot be compared, so they must have no part in deciding on the write.
func (c *diff) mentionEncryptedParameters() {
	if c.live.MatchesMark() && (c.was.Digest == c.change.Mark.Digest || c.was.DescribesAllButCode(c.want)) {
		return
	}
	live := byFieldPath(c.live.Parameters)
	for path, value := range byFieldPath(c.want.Parameters) {
		isListed := slices.ContainsFunc(c.change.Fields, func(field Field) bool { return field.Path == path })
		if old := live[path]; old.IsEncrypted() && old.JSON != value.JSON && !value.Secret && !isListed {
			c.add(Field{Path: path, Op: Modified, Old: maskedCiphertext, New: show(value), OverwritesSecret: c.was.WasSecret(path)})
		}
	}
	c.sortFields()
}

// maySecretDiffer reports whether a value is a secret that the mark does not show the server to have already.
func (c *diff) maySecretDiffer(value entity.Value) bool {
	return value.Secret && !value.Kept && !value.IsEncrypted() && c.was.Secrets.HMAC != c.change.Mark.Secrets.HMAC
}

// sourceOf says where a secret came from, and is empty for a plain value.
func (c *diff) sourceOf(value entity.Value) string {
	switch {
	case !value.Secret:
		return ""
	case value.Kept:
		return "the server"
	case c.want != nil && c.want.Kind == entity.API:
		return "the route's function"
	default:
		return value.Source.String()
	}
}

func show(value entity.Value) string {
	switch {
	case value.Secret:
		return maskedSecret
	case value.IsEncrypted():
		return maskedCiphertext
	default:
		return string(value.JSON)
	}
}

func (c *diff) showOld(path string, value entity.Value) string {
	switch {
	case c.was.WasSecret(path), value.Secret, path == entity.FieldAnnotations+entity.AnnotationWebAuth:
		return maskedSecret
	case !c.trustOld, value.IsEncrypted():
		return maskedUnknown
	default:
		return string(value.JSON)
	}
}

// compareText compares a field, where an empty text means that the field is absent.
func (c *diff) compareText(path, old, wanted string) {
	switch {
	case old == wanted:
	case old == "":
		c.add(Field{Path: path, Op: Added, New: wanted})
	case wanted == "":
		c.add(Field{Path: path, Op: Removed, Old: old})
	default:
		c.add(Field{Path: path, Op: Modified, Old: old, New: wanted})
	}
}

func (c *diff) compareFlag(path string, old, wanted bool) {
	if isNew := c.live.Kind == ""; isNew && wanted {
		c.compareText(path, "", "true")
	} else if !isNew {
		c.compareText(path, strconv.FormatBool(old), strconv.FormatBool(wanted))
	}
}

func policy(orphan bool) string {
	if orphan {
		return "Orphan"
	}
	return ""
}

func byFieldPath(parameters entity.Values) entity.Values {
	values := make(entity.Values, len(parameters))
	for name, value := range parameters {
		values[entity.ParameterField(name, value)] = value
	}
	return values
}

func prefixed(prefix string, named entity.Values) entity.Values {
	values := make(entity.Values, len(named))
	for name, value := range named {
		values[prefix+name] = value
	}
	return values
}

func joinNames[T fmt.Stringer](items []T, separator string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.String()
	}
	return strings.Join(texts, separator)
}

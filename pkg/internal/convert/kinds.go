package convert

import (
	"context"
	"maps"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

func (c *conversion) convertPackage(ctx context.Context, spec *v1alpha1.PackageSpec) {
	c.entity.Parameters = c.objectFields(ctx)
	maps.Copy(c.entity.Parameters, c.parametersAndEnv(ctx, spec.ParameterSpec, spec.EnvSpec))
	c.entity.Publish = spec.Publish
	c.entity.PublishSecrets = spec.PublishSecrets
	if spec.Bind != "" {
		c.entity.Binding = c.parseName("spec.bind", entity.Package, spec.Bind)
	}
}

func (c *conversion) convertTrigger(ctx context.Context, spec *v1alpha1.TriggerSpec) {
	c.entity.Parameters, _ = c.parameters(ctx, "spec.parameters", spec.ParameterSpec)
	if spec.Feed == nil {
		return
	}
	const field = "spec.feed.parameters"
	name := c.parseName("spec.feed.name", entity.Function, spec.Feed.Name)
	parameters, complete := c.parameters(ctx, field, spec.Feed.ParameterSpec)
	for _, key := range []string{"authKey", "lifecycleEvent", "triggerName"} {
		if _, ok := parameters[key]; ok {
			c.failf(diag.InvalidValue, field+"."+key, "the feed parameter %q is set by wskctl on every call of the feed", key).
				Advisef("remove it")
			delete(parameters, key)
		}
	}
	if !name.IsZero() {
		incomplete := !complete || c.invalid.overlaps("spec.feed")
		c.entity.Feed = &entity.Feed{Name: name, Parameters: parameters, Sources: c.feedSources(spec.Feed), Incomplete: incomplete}
	}
}

// identifyFeed records a trigger's feed even when only names are read, so that undeploy can unregister a
// feed whose trigger is already gone.
func (c *conversion) identifyFeed(feed *v1alpha1.Feed) {
	if feed == nil || c.Mode != NamesOnly {
		return
	}
	if name, err := entity.ParseName(entity.Function, feed.Name); err == nil {
		c.entity.Feed = &entity.Feed{Name: name, Parameters: c.literalFeedValues(feed), Sources: c.feedSources(feed), Incomplete: true}
	}
}

func (c *conversion) convertRule(spec *v1alpha1.RuleSpec) {
	c.entity.Trigger = c.parseName("spec.trigger", entity.Trigger, spec.Trigger)
	c.entity.Function = c.parseName("spec.function", entity.Function, spec.Function)
	c.entity.Disabled = spec.Enabled != nil && !*spec.Enabled
	c.entity.StaysDisabled = c.resource.StaysDisabled
}

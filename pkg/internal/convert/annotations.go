package convert

import (
	"context"
	"encoding/json"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

const (
	fieldAnnotations = "spec.annotations"
	fieldWebAuth     = "spec.webAuth"
)

// annotations reads the annotations that the user wrote, and refuses those that wskctl or OpenWhisk
// sets.
func (c *conversion) annotations(ctx context.Context, declared v1alpha1.Values) entity.Values {
	spec := v1alpha1.ParameterSpec{Parameters: declared, ParametersFrom: c.resource.AnnotationsFrom}
	values, _ := c.parameters(ctx, fieldAnnotations, spec)
	refuse := func(key, reason, remedy string) {
		if _, ok := values[key]; ok {
			c.failf(diag.InvalidValue, fieldAnnotations+"."+key, "the annotation %q %s", key, reason).
				Advisef("%s", remedy)
			delete(values, key)
		}
	}
	refuse(entity.AnnotationMark, "is where wskctl records what it owns", "remove it")
	switch c.entity.Kind {
	case entity.Function:
		refuse(entity.AnnotationExec, "is set by OpenWhisk", "remove it, and use spec.runtime")
	case entity.Package:
		refuse(entity.AnnotationBinding, "is set by OpenWhisk", "remove it, and use spec.bind")
	case entity.Trigger:
		refuse(entity.AnnotationFeed, "would not register the trigger with the feed", "remove it, and use spec.feed")
	default:
	}
	return values
}

// annotateFunction adds the annotations by which OpenWhisk stores fields such as spec.web.
func (c *conversion) annotateFunction(ctx context.Context, spec *v1alpha1.FunctionSpec) {
	annotations := c.entity.Annotations
	setDefault := func(key string, value bool) {
		if _, ok := annotations[key]; !ok {
			annotations[key] = entity.Value{JSON: entity.Bool(value)}
		}
	}
	if !c.resource.ServerDecidesAPIKey {
		setDefault(entity.AnnotationAPIKey, false)
	}
	c.annotateBool("spec.conductor", entity.AnnotationConductor, spec.Conductor)
	c.annotateBool("spec.web", entity.AnnotationWeb, spec.Web)
	if spec.Web {
		c.annotate("spec.rawHTTP", entity.AnnotationRawHTTP, entity.Value{JSON: entity.Bool(spec.RawHTTP)})
		setDefault(entity.AnnotationFinal, true)
	} else if !c.invalid.overlaps("spec.web") {
		for _, field := range setFields(optionalField{"spec.rawHTTP", spec.RawHTTP}, optionalField{fieldWebAuth, spec.WebAuth != nil}) {
			c.failf(diag.ConflictingFields, field, "%s applies only to a web function", field).
				Advisef("set spec.web to true, or remove it")
		}
	}
	if spec.WebAuth != nil {
		if value, ok := c.webAuth(ctx, spec.WebAuth); ok {
			c.annotate(fieldWebAuth, entity.AnnotationWebAuth, value)
		}
	}
	// This annotation is a password, even if the manifest has it as a literal.
	if value, ok := annotations[entity.AnnotationWebAuth]; ok {
		value.Secret = value.JSON != entity.Bool(true) && value.JSON != entity.Bool(false)
		if value.Source.UsesDefault() {
			value.Source = nil // The default is the password.
		}
		annotations[entity.AnnotationWebAuth] = value
	}
	c.warnOfAdobeAuth()
}

// warnOfAdobeAuth warns of a web function that is public although it has require-adobe-auth.
// App Builder's format has replaced the annotation with a validator by now.
func (c *conversion) warnOfAdobeAuth() {
	value := c.entity.Annotations[entity.AnnotationAdobeAuth].JSON
	isOn := value == entity.Bool(true) || value == entity.String("true") || value == entity.String("yes")
	if isOn && c.entity.IsWeb() {
		c.diags.Warnf(diag.Exposed, c.entity.Origin.At(fieldAnnotations+"."+entity.AnnotationAdobeAuth),
			"%s does not protect the function, as only an App Builder project has it", entity.AnnotationAdobeAuth).
			Advisef("give the URL to a sequence that starts with Adobe's validator, or use %s", entity.AnnotationWebAuth)
	}
}

// annotateBool sets the annotation of a boolean field if the field is true. An explicit false sets
// nothing, but it is an error if the user's own annotation contradicts it.
func (c *conversion) annotateBool(field, key string, on bool) {
	_, written := c.entity.Origin.Lines[field]
	if _, declared := c.entity.Annotations[key]; on || written && declared && !c.invalid.overlaps(field) {
		c.annotate(field, key, entity.Value{JSON: entity.Bool(on)})
	}
}

// annotate sets the annotation by which OpenWhisk stores a field.
func (c *conversion) annotate(field, key string, value entity.Value) {
	if own, ok := c.entity.Annotations[key]; ok && own.JSON != value.JSON {
		c.failf(diag.ConflictingFields, fieldAnnotations+"."+key, "the annotation %q contradicts %s", key, field).
			Advisef("remove it, and set only the field")
	}
	c.entity.Annotations[key] = value
	c.inheritLine(fieldAnnotations+"."+key, field)
}

func (c *conversion) webAuth(ctx context.Context, spec *v1alpha1.WebAuth) (entity.Value, bool) {
	isReference := spec.SecretRef != nil || spec.ConfigMapRef != nil
	switch hasValue := len(spec.Value) > 0; {
	case hasValue && !isReference && spec.Key == "":
		return c.literalWebAuth(spec.Value)
	case hasValue || !isReference || spec.Key == "":
		c.failf(diag.MissingField, fieldWebAuth, "%s is incomplete or mixes its forms", fieldWebAuth).
			Advisef("set either value, or secretRef (or configMapRef) with key")
		return entity.Value{}, false
	}
	values := entity.Values{}
	c.addSource(ctx, fieldWebAuth, v1alpha1.ValueSource{SecretRef: spec.SecretRef, ConfigMapRef: spec.ConfigMapRef, Key: spec.Key}, values)
	value, ok := values[spec.Key]
	if value.JSON == entity.String("") {
		c.failf(diag.MissingField, fieldWebAuth, "the key %q of %s is empty", spec.Key, fieldWebAuth).
			Advisef("give it a value")
		return entity.Value{}, false
	}
	return value, ok
}

func (c *conversion) literalWebAuth(raw json.RawMessage) (entity.Value, bool) {
	if value, err := entity.ParseJSON(raw); err == nil {
		text, _ := value.Text()
		if isNumber := value[0] == '-' || value[0] >= '0' && value[0] <= '9'; isNumber || text != "" || value == entity.Bool(true) {
			return entity.Value{JSON: value}, true
		}
	}
	c.failf(diag.Exposed, fieldWebAuth+".value", "%s.value would not protect the function", fieldWebAuth).
		Advisef("write a string that is not empty, a number or true, or remove %s", fieldWebAuth)
	return entity.Value{}, false
}

package appbuilder

import (
	"errors"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
)

const (
	annotationIMS = "include-ims-credentials"

	// securedPrefix starts the name of the action that has the code behind a validator.
	securedPrefix = "__secured_"
)

var errEmptyPassword = diag.Advise(errors.New("the password is empty, and would not protect the action"), "give its variable a value")

// annotation returns one annotation as it is written.
func (l *loader) annotation(d declaration, key string) field {
	return l.get(l.get(d.field, keyAnnotations), key)
}

// webAccess reports whether an action or a sequence has a URL, and whether it gets requests unparsed.
func (l *loader) webAccess(d declaration) (web, raw bool) {
	switches := []field{l.get(d.field, "web"), l.annotation(d, entity.AnnotationWeb)}
	web = slices.ContainsFunc(switches, isOn)
	return web, web && (slices.ContainsFunc(switches, isRaw) || isOn(l.annotation(d, entity.AnnotationRawHTTP)))
}

// requiresAdobeAuth reports whether callers must pass a validator. Without a URL, they need the namespace's key anyway.
func (l *loader) requiresAdobeAuth(d declaration) bool {
	web, _ := l.webAccess(d)
	return web && !isOff(l.annotation(d, entity.AnnotationAdobeAuth))
}

// functionAnnotations returns the annotations of an action or a sequence, with the two that web stands for.
func (l *loader) functionAnnotations(d declaration) values {
	all := l.annotations(d.field, entity.AnnotationExec)
	web, raw := l.webAccess(d)
	setWeb(all, web, raw, d.At)
	if secret := l.annotation(d, entity.AnnotationWebAuth); secret.Is(document.String) {
		all[secret.Key] = l.webSecret(secret)
	}
	if web {
		l.checkProtection(d)
	}
	return all
}

func setWeb(annotations values, web, raw bool, at diag.Position) {
	annotations[entity.AnnotationWeb] = kit.Value{JSON: entity.Bool(web), At: at}
	annotations[entity.AnnotationRawHTTP] = kit.Value{JSON: entity.Bool(raw), At: at}
}

// webSecret returns the password of require-whisk-auth. aio would make the very text $NAME the password,
// which anyone who sees the file then knows.
func (l *loader) webSecret(f field) kit.Value {
	parts := l.split(f.Node.Text)
	// A password may well have a dollar sign in it, so one inside text needs braces to be a variable.
	isVariable := len(parts) == 1 && parts[0].Name != "" || len(parts) > 1 && strings.Contains(f.Node.Text, "${")
	if !isVariable {
		return l.Encode(f.Field, verbatim, kit.VerbatimKey)
	}
	l.Notef(diag.Ignored, f.At, "the password is taken from a variable, where aio sends the text as it is written").
		Advisef("have callers send the variable's value")
	v := l.Expand(l.required, f.At, parts...)
	v.At = f.At
	if v.JSON == kit.EmptyString && !l.IsUnset(v) {
		v.Err = errEmptyPassword
	}
	return v
}

// checkProtection warns of what leaves a web action more open than its manifest seems to say, or than aio would.
func (l *loader) checkProtection(d declaration) {
	auth := l.annotation(d, entity.AnnotationAdobeAuth)
	if l.requiresAdobeAuth(d) {
		if secret := l.annotation(d, entity.AnnotationWebAuth); !d.isSequence && !isOff(secret) {
			l.Warnf(diag.Ignored, secret.At, "%s has no effect beside %s", secret.Key, auth.Key).
				Advisef("remove one")
		}
		return
	}
	if auth.Node != nil && !auth.IsSet() {
		l.Warnf(diag.Exposed, auth.At, "%s has no value, and so is off", auth.Key).
			Advisef("write true or false")
	} else if auth.Is(document.String) {
		l.Warnf(diag.Exposed, auth.At, "%s is off, although aio takes any text for true", auth.Key).
			Advisef("write true or false, without quotes")
	}
	if web := l.get(d.field, "web"); web.Is(document.String) && web.Node.Text == "true" {
		l.Warnf(diag.Exposed, web.At, "%s gets a public URL, although aio takes the text true for no", d.Key).
			Advisef("write 'yes' or 'no'")
	}
	l.warnOfStrayAuth(d.field, entity.AnnotationAdobeAuth, "write it directly under annotations, as "+entity.AnnotationAdobeAuth)
	if isOff(l.annotation(d, entity.AnnotationWebAuth)) {
		l.warnOfStrayAuth(d.field, entity.AnnotationWebAuth, "write it directly under annotations, as "+entity.AnnotationWebAuth)
	}
}

// warnOfStrayAuth warns of each key at any depth that is an annotation which guards a URL, or looks meant to be it.
// It is for a value in which that annotation is not in force.
func (l *loader) warnOfStrayAuth(parent field, annotation, remedy string) {
	if !parent.Is(document.Map) {
		return
	}
	for _, entry := range parent.Node.Fields {
		f := l.child(parent, entry)
		if resembles(f.Key, annotation) && !isOff(f) {
			l.Warnf(diag.Exposed, f.At, "%s protects nothing here", f.Key).
				Advisef("%s", remedy)
		}
		l.warnOfStrayAuth(f, annotation, remedy)
	}
}

// resembles reports whether a key is a spelling of require-adobe-auth or require-whisk-auth. The two are
// themselves alike, so the key must also contain "adob" or "whis".
func resembles(key, annotation string) bool {
	key = strings.ToLower(key)
	vendor := strings.Split(annotation, "-")[1]
	isClose := strings.HasPrefix(key, annotation) || diag.Suggest(key, slices.Values([]string{annotation})) != ""
	return isClose && strings.Contains(key, vendor[:4])
}

// validator returns the action of Adobe's that checks the callers of a unit's actions.
func (l *loader) validator(hasFrontEnd bool) string {
	return entity.AdobeValidator(l.stage() != stageProduction, hasFrontEnd).String()
}

// declareGuard gives an action's name and URL to a sequence that starts with the validator. It takes the URL
// out of the action's annotations, and returns the action's new name.
func (l *loader) declareGuard(d declaration, annotations values) (secured string) {
	secured = securedPrefix + d.Key
	at := l.annotation(d, entity.AnnotationAdobeAuth).At
	delete(annotations, entity.AnnotationAdobeAuth)
	if other, taken := l.functions.byName[kit.Qualify(d.pkg, secured)]; taken {
		l.Errorf(diag.Duplicate, at, "%s needs the name %s, which is declared at %s", entity.AnnotationAdobeAuth, secured, other.At).
			Advisef("rename that")
		return d.Key
	}
	guard := l.newFunction(d, d.Key)
	guard.Spec.Sequence = []string{l.validator(d.unit.hasFrontEnd), kit.Qualify(d.pkg, secured)}
	guard.Locate(pathSequence, at)
	_, raw := l.webAccess(d)
	own := values{}
	setWeb(own, true, raw, d.At)
	l.put(guard.Builder, kit.Annotations, own)
	l.Declare(guard.Builder)

	setWeb(annotations, false, false, d.At)
	return secured
}

// addIMSCredentials adds the inputs that include-ims-credentials asks for.
func (l *loader) addIMSCredentials(d declaration, inputs values) {
	annotation := l.annotation(d, annotationIMS)
	if isOff(annotation) {
		return
	}
	credentials := &document.Node{Kind: document.Map, Line: annotation.At.Line}
	for _, key := range []string{"client_id", "client_secret", "org_id", "scopes"} {
		variable := annotation.WithText("IMS_OAUTH_S2S_" + strings.ToUpper(key))
		credentials.Fields = append(credentials.Fields, document.Field{Key: key, Line: annotation.At.Line, Value: variable.Node})
	}
	lookUp := func(f kit.Field) kit.Value {
		v := l.Expand(l.required, f.At, kit.Part{Name: f.Node.Text})
		if strings.HasSuffix(f.Node.Text, "_SCOPES") {
			return decoded(v)
		}
		return v
	}
	inputs["__ims_oauth_s2s"] = l.Encode(annotation.With(credentials), lookUp, kit.VerbatimKey)
	inputs["__ims_env"] = kit.Value{JSON: entity.String(l.stage()), At: annotation.At}
}

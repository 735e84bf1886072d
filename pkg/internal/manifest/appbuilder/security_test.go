package appbuilder_test

import (
	"maps"
	"testing"

	"github.com/wskctl/wskctl/pkg/internal/testproject"
)

func TestRequireAdobeAuth(t *testing.T) {
	const (
		secured    = "web: raw\ninputs: {k: 1}\nlimits: {}\nannotations: {require-adobe-auth: true, final: true}"
		headless   = "/adobeio/shared-validators-v1/headless-v2"
		registry   = "/adobeio/shared-validators-v1/app-registry"
		frontEnd   = "note "
		unsecured  = "!function p/__secured_a"
		isSequence = "p/a runtime sequence"
	)
	testproject.Run(t, cases{
		"the action goes behind a sequence": {Files: withAction(secured), Want: lines{
			"p/a sequence [" + headless + " p/__secured_a]", "p/a annotation web-export=true", "p/a annotation raw-http=true",
			"!p/a annotation final", "!p/a parameter", "!p/a memory",
			"p/__secured_a annotation web-export=false", "p/__secured_a annotation raw-http=false", "p/__secured_a annotation final=true",
			"p/__secured_a parameter k=1", "p/__secured_a memory 256", "!p/__secured_a annotation require-adobe-auth",
		}},
		"with a front end": {
			Files: and(withAction(secured), files{"web-src/index.html": ""}), Diagnostics: lines{frontEnd},
			Want: lines{"p/a sequence [" + registry + " p/__secured_a]"},
		},
		"on stage": {
			Files: withAction(secured), Variables: variables{"AIO_CLI_ENV": "stage"},
			Want: lines{"p/a sequence [/adobeio-stage/shared-validators-v1/headless-v2 p/__secured_a]"},
		},
		"a written sequence follows the front end": {
			Files: and(withPackage("sequences: {s: {actions: '"+headless+",a'}}"), files{"web-src/index.html": ""}), Diagnostics: lines{frontEnd},
			Want: lines{"p/s sequence [" + registry + " p/a]"},
		},
		"on a sequence": {
			Files: withPackage("sequences: {s: {actions: a, web: yes, annotations: {require-adobe-auth: true}}}"),
			Want:  lines{"p/s sequence [" + headless + " p/a]", "p/s annotation web-export=true"},
		},
		"without a URL": {
			Files: withAction("annotations: {require-adobe-auth: true}"), Want: lines{"p/a annotation require-adobe-auth=true", unsecured},
		},
		"any unclear value protects": {Files: withAction("web: yes\nannotations: {require-adobe-auth: $AUTH}"), Want: lines{isSequence}},
		"so does the text true":      {Files: withAction("web: 'true'\nannotations: {require-adobe-auth: 'true'}"), Want: lines{isSequence}},
		"false":                      {Files: withAction("web: yes\nannotations: {require-adobe-auth: false}"), Want: lines{unsecured}},
		"the text false": {
			Files: withAction("web: yes\nannotations: {require-adobe-auth: 'false'}"), Want: lines{unsecured},
			Diagnostics: lines{"warning app.config.yaml:10: require-adobe-auth is off"},
		},
		"no value": {
			Files: withAction("web: yes\nannotations:\n  require-adobe-auth:"), Want: lines{unsecured},
			Diagnostics: lines{"warning app.config.yaml:11: require-adobe-auth has no value"},
		},
		"web as the text true": {
			Files: withAction("web: 'true'"), Want: lines{"p/a annotation web-export=true"}, Diagnostics: lines{"warning app.config.yaml:9: a gets a public URL"},
		},
		"outside annotations": {Files: withAction("web: yes\nrequire-adobe-auth: true"), Diagnostics: lines{"warning app.config.yaml:10: require-adobe-auth protects nothing"}},
		"on a package":        {Files: withPackage("annotations: {require-adobe-auth: true}"), Diagnostics: lines{"warning app.config.yaml:6: require-adobe-auth protects nothing"}},
		"misspelt": {
			Files: withAction("web: yes\nannotations: {requires-adobe-auth: true}"), Diagnostics: lines{"warning app.config.yaml:10: requires-adobe-auth protects nothing"},
		},
		"spelt out": {
			Files:       withAction("web: yes\nannotations: {require-adobe-authentication: true}"),
			Diagnostics: lines{"warning app.config.yaml:10: require-adobe-authentication protects nothing"},
		},
		"indented too far": {
			Files:       withAction("web: yes\nlimits:\n  annotations: {require-adobe-auth: true}"),
			Diagnostics: lines{"warning app.config.yaml:11: require-adobe-auth protects nothing"},
		},
		"an input that is only like it": {Files: withAction("web: yes\ninputs: {ADOBE_AUTH_URL: x, requireAuth: true}"), Want: lines{unsecured}},
		"its name is taken": {
			Files:       withPackages("p:\n  actions:\n    a: " + plain + ", web: yes, annotations: {require-adobe-auth: true}}\n    __secured_a: " + plain + "}"),
			Diagnostics: lines{"error app.config.yaml:6: require-adobe-auth needs the name __secured_a"},
		},
	})
}

func TestRequireWhiskAuth(t *testing.T) {
	const note = "note app.config.yaml:10: the password is taken from a variable"
	fromVariable := withAction("web: yes\nannotations: {require-whisk-auth: $KEY}")
	testproject.Run(t, cases{
		"a variable": {
			Files: fromVariable, Variables: variables{"KEY": testproject.Secret},
			Want: lines{`p/a secret annotation require-whisk-auth="hunter2"`}, Diagnostics: lines{note},
		},
		"where wskdeploy has it": {
			Files: withAction("web: yes\nrequire-whisk-auth: x"), Diagnostics: lines{"warning app.config.yaml:10: require-whisk-auth protects nothing"},
		},
		"misspelt": {
			Files:       withAction("web: yes\nannotations: {require_whisk_auth: x}"),
			Diagnostics: lines{"warning app.config.yaml:10: require_whisk_auth protects nothing"},
		},
		"an unset one": {Files: fromVariable, Diagnostics: lines{note, "error app.config.yaml:10: variables are not set: KEY"}},
		"that is allowed": {Files: fromVariable, AllowUnset: true, Diagnostics: lines{
			note, "warning app.config.yaml:10: unset", "error app.config.yaml:10: the password is empty",
		}},
		"in braces, inside text": {
			Files: withAction("web: yes\nannotations: {require-whisk-auth: 'a${KEY:-b}'}"),
			Want:  lines{`p/a secret annotation require-whisk-auth="ab"`}, Diagnostics: lines{note},
		},
		"a dollar sign inside": {
			Files: withAction("web: yes\nannotations: {require-whisk-auth: pa$word}"), Want: lines{`p/a secret annotation require-whisk-auth="pa$word"`},
		},
		"beside require-adobe-auth": {
			Files:       withAction("web: yes\nannotations: {require-whisk-auth: pass, require-adobe-auth: true}"),
			Diagnostics: lines{"warning app.config.yaml:10: require-whisk-auth has no effect"},
		},
	})
}

func TestIncludeIMSCredentials(t *testing.T) {
	project := withAction("annotations: {include-ims-credentials: true}")
	incomplete := variables{"IMS_OAUTH_S2S_CLIENT_ID": "id", "IMS_OAUTH_S2S_CLIENT_SECRET": testproject.Secret, "IMS_OAUTH_S2S_ORG_ID": "org"}
	withScopes := func(scopes string) variables {
		all := maps.Clone(incomplete)
		all["IMS_OAUTH_S2S_SCOPES"] = scopes
		return all
	}
	const start = `p/a secret parameter __ims_oauth_s2s={"client_id":"id","client_secret":"hunter2","org_id":"org","scopes":`
	testproject.Run(t, cases{
		"scopes as JSON": {Files: project, Variables: withScopes(`["a", "b"]`), Want: lines{
			start + `["a","b"]}`, `p/a parameter __ims_env="prod"`, "p/a annotation include-ims-credentials=true",
		}},
		"as text": {Files: project, Variables: withScopes("a,b"), Want: lines{start + `"a,b"}`}},
		"missing": {Files: project, Variables: incomplete, Diagnostics: lines{"error app.config.yaml:9: variables are not set: IMS_OAUTH_S2S_SCOPES"}},
		"off":     {Files: withAction("annotations: {include-ims-credentials: false}"), Want: lines{"!p/a secret", "!p/a parameter"}},
	})
}

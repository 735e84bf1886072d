package convert_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

// cluster answers as an operator would: with whole objects.
type cluster map[string]map[string][]byte

func (c cluster) Resolve(_ context.Context, ref convert.Reference) (convert.Data, error) {
	values, ok := c[ref.Kind+"/"+ref.Name]
	if !ok {
		return convert.Data{}, &convert.NotFoundError{Message: ref.String() + " does not exist; create it"}
	}
	return convert.Data{Values: values}, nil
}

var objects = cluster{
	"Secret/s":    {"token": []byte("hunter2"), "a": []byte("[1.0]")},
	"Secret/odd":  {"binary": []byte("hunter2\xff"), "empty": {}},
	"ConfigMap/c": {"a": []byte("plain"), "f.py": []byte("def main(): pass")},
}

// run converts a resource called x, whose spec is the inside of a YAML flow map.
func run(t *testing.T, mode convert.Mode, kind entity.Kind, spec string) (*entity.Entity, diag.List) {
	t.Helper()
	var fields any
	require.NoError(t, yaml.Unmarshal([]byte("{metadata: {name: x}, spec: {"+spec+"}}"), &fields))
	text, err := json.Marshal(fields)
	require.NoError(t, err)
	object := map[entity.Kind]metav1.Object{
		entity.Package: &v1alpha1.Package{}, entity.Function: &v1alpha1.Function{}, entity.Trigger: &v1alpha1.Trigger{}, entity.Rule: &v1alpha1.Rule{},
	}[kind]
	require.NoError(t, json.Unmarshal(text, object))
	files := fstest.MapFS{"a.JS": {Data: []byte("a();")}, "lib.js/a": {}, "blank": {}}
	return convert.New(convert.Options{Mode: mode, Resolver: objects, FS: files}).Convert(t.Context(), resource.Resource{Object: object})
}

func sound(t *testing.T, kind entity.Kind, spec string) *entity.Entity {
	t.Helper()
	e, diags := run(t, convert.Full, kind, spec)
	require.Empty(t, diags)
	require.False(t, e.Incomplete)
	return e
}

// sketch writes values on one line, with $ before a variable and * after a secret.
func sketch(values entity.Values) string {
	var parts []string
	for _, key := range values.Keys() {
		value := values[key]
		parts = append(parts, map[bool]string{true: "$"}[value.Env]+key+"="+string(value.JSON)+map[bool]string{true: "*"}[value.Secret])
	}
	return strings.Join(parts, " ")
}

func TestKinds(t *testing.T) {
	pkg := sound(t, entity.Package, `name: My Shop, version: "1.2", deletionPolicy: Orphan, publish: true, publishSecrets: true, bind: /ns/p`)
	assert.Equal(t, &entity.Entity{
		Kind: entity.Package, Name: entity.Name{Base: "My Shop"}, Version: "1.2.0", Orphan: true, Publish: true, PublishSecrets: true,
		Binding: entity.Name{Namespace: "ns", Base: "p"}, Annotations: entity.Values{}, Parameters: entity.Values{},
	}, pkg)

	function := sound(t, entity.Function, "package: p, sequence: [a, /_/p/b], limits: {memory: 0.5Gi, timeout: 1.5s, logs: 0, concurrency: 2, instances: 0}")
	assert.Equal(t, "function p/x", function.String())
	assert.Equal(t, entity.Exec{Runtime: "sequence", Components: []entity.Name{{Base: "a"}, {Package: "p", Base: "b"}}}, function.Exec)
	assert.Equal(t, entity.Limits{"memory": 512, "timeout": 1500, "logs": 0, "concurrency": 2, "instances": 0}, function.Limits)

	trigger := sound(t, entity.Trigger, "parameters: {a: 1}, feed: {name: p/f, parameters: {b: 2}}")
	assert.Equal(t, "a=1", sketch(trigger.Parameters))
	assert.Equal(t, &entity.Feed{Name: entity.Name{Package: "p", Base: "f"}, Parameters: entity.Values{"b": {JSON: "2"}}}, trigger.Feed)

	rule := sound(t, entity.Rule, "trigger: t, function: p/f, enabled: false")
	assert.Equal(t, []any{"t", "p/f", true}, []any{rule.Trigger.String(), rule.Function.String(), rule.Disabled})
}

func TestRuntimeAndCode(t *testing.T) {
	for intent, c := range map[string]struct{ spec, runtime, text string }{
		"a declared runtime is tidied": {`runtime: " NodeJS:20 ", code: {inline: a();}`, "nodejs:20", "a();"},
		"a file's extension tells":     {"code: {path: a.JS}", "nodejs:default", "a();"},
		"so does a ConfigMap's key":    {"code: {configMapRef: {name: c}, key: f.py}", "python:default", "def main(): pass"},
		"an image needs no code":       {"image: me/app", "blackbox", ""},
		"it may have some":             {"image: me/app, code: {path: a.JS}", "blackbox", "a();"},
		"but blank code is dropped":    {"image: me/app, code: {path: blank}", "blackbox", ""},
	} {
		t.Run(intent, func(t *testing.T) {
			exec := sound(t, entity.Function, c.spec).Exec
			assert.Equal(t, c.runtime, exec.Runtime)
			if c.text == "" {
				assert.Nil(t, exec.Code)
			} else {
				assert.Equal(t, c.text, exec.Code.Text)
			}
		})
	}
}

func TestAnnotations(t *testing.T) {
	const web = "final=true provide-api-key=false raw-http=false "
	for intent, c := range map[string]struct{ spec, want string }{
		"the key is withheld by default":   {"", "provide-api-key=false"},
		"unless the function asks for it":  {"annotations: {provide-api-key: true}", "provide-api-key=true"},
		"conductor is an annotation":       {"conductor: true", "conductor=true provide-api-key=false"},
		"web is three":                     {"web: true", web + "web-export=true"},
		"of which the user may set final":  {"web: true, rawHTTP: true, annotations: {final: false}", "final=false provide-api-key=false raw-http=true web-export=true"},
		"a literal password is secret":     {"web: true, webAuth: {value: 7}", web + "require-whisk-auth=7* web-export=true"},
		"so is one from a ConfigMap":       {"web: true, webAuth: {configMapRef: {name: c}, key: a}", web + `require-whisk-auth="plain"* web-export=true`},
		"and one written as an annotation": {"web: true, annotations: {require-whisk-auth: a}", web + `require-whisk-auth="a"* web-export=true`},
		"true is no password":              {"web: true, webAuth: {value: true}", web + "require-whisk-auth=true web-export=true"},
	} {
		t.Run(intent, func(t *testing.T) {
			assert.Equal(t, c.want, sketch(sound(t, entity.Function, "image: i, "+c.spec).Annotations))
		})
	}
}

func TestRequireAdobeAuthIsOnlyAnAnnotation(t *testing.T) {
	_, diags := run(t, convert.Full, entity.Function, "image: i, web: true, annotations: {require-adobe-auth: true}")
	require.Len(t, diags, 1)
	assert.Equal(t, diag.Exposed, diags[0].Code)
	assert.Equal(t, diag.Warning, diags[0].Severity)

	sound(t, entity.Function, "image: i, web: true, annotations: {require-adobe-auth: false}")
	sound(t, entity.Function, "image: i, annotations: {require-adobe-auth: true}")
}

func TestValues(t *testing.T) {
	for intent, c := range map[string]struct{ spec, want string }{
		"without a key, every key is taken": {"parametersFrom: [{secretRef: {name: s}}]", `a="[1.0]"* token="hunter2"*`},
		"a key can be renamed and parsed":   {"parametersFrom: [{secretRef: {name: s}, key: a, as: b, json: true}]", "b=[1]*"},
		"later references win":              {"parametersFrom: [{secretRef: {name: s}, key: a}, {configMapRef: {name: c}, key: a}]", `a="plain"`},
		"literals win over them":            {"parameters: {a: null}, parametersFrom: [{secretRef: {name: s}, key: a}]", "a=null"},
		"optional skips what is gone":       {"parametersFrom: [{secretRef: {name: z}, optional: true}, {secretRef: {name: s}, key: z, optional: true}]", ""},
		"env joins the parameters":          {`parameters: {a: 1}, env: {B: "2"}, envFrom: [{secretRef: {name: s}, key: token, as: T}]`, `$B="2" $T="hunter2"* a=1`},
	} {
		t.Run(intent, func(t *testing.T) {
			assert.Equal(t, c.want, sketch(sound(t, entity.Package, c.spec).Parameters))
		})
	}
}

func TestOneMistakeGivesOneError(t *testing.T) {
	const f, image = entity.Function, "image: i, "
	sum := strings.Repeat("ab", 32)
	for intent, c := range map[string]struct {
		kind       entity.Kind
		spec, want string
	}{
		"a name must suit OpenWhisk":       {entity.Trigger, "name: a+b", "no valid trigger name"},
		"a function's has no package":      {f, image + "name: p/f", "put the package in spec.package"},
		"no package is called default":     {entity.Package, "name: default", "is reserved"},
		"nor is a function's":              {f, image + "package: default", "leave spec.package out"},
		"a version has only numbers":       {entity.Package, "version: 1-rc", "no valid version"},
		"a policy is one of two":           {entity.Package, "deletionPolicy: orphan", `(did you mean "Orphan"?)`},
		"the mark is ours":                 {entity.Package, "annotations: {wskctl: 1}", `"wskctl" is where`},
		"binding is the server's":          {entity.Package, "annotations: {binding: 1}", "use spec.bind"},
		"so is exec":                       {f, image + "annotations: {exec: 1}", "use spec.runtime"},
		"a feed is no annotation":          {entity.Trigger, "annotations: {feed: f}", "use spec.feed"},
		"annotations agree with fields":    {f, image + "web: true, annotations: {web-export: false}", "contradicts spec.web"},
		"rawHTTP needs web":                {f, image + "rawHTTP: true", "only to a web function"},
		"so does webAuth":                  {f, image + "webAuth: {value: hunter2}", "only to a web function"},
		"webAuth must protect":             {f, image + "web: true, webAuth: {value: false}", "would not protect"},
		"also through a reference":         {f, image + "web: true, webAuth: {secretRef: {name: odd}, key: empty}", "is empty"},
		"its reference needs a key":        {f, image + "web: true, webAuth: {secretRef: {name: s}}", "with key"},
		"a name is a parameter or env":     {entity.Package, "parameters: {a: 1}, env: {a: hunter2}", "both a parameter and"},
		"a name has no space around it":    {entity.Package, `parameters: {" a": 1}`, "white space"},
		"env is not JSON":                  {entity.Package, "envFrom: [{secretRef: {name: s}, key: a, json: true}]", "are strings"},
		"a reference names one object":     {entity.Package, "parametersFrom: [{key: a}]", "must name one object"},
		"by a name that is no path":        {entity.Package, "parametersFrom: [{secretRef: {name: a/../b}}]", "no valid name"},
		"as needs a key":                   {entity.Package, "parametersFrom: [{secretRef: {name: s}, as: a}]", "no key"},
		"the key must exist":               {entity.Package, "parametersFrom: [{secretRef: {name: s}, key: tokn}]", `(did you mean "token"?)`},
		"bad JSON is not quoted":           {entity.Package, "parametersFrom: [{secretRef: {name: s}, key: token, json: true}]", "not valid JSON"},
		"bytes are not mangled":            {entity.Package, "parametersFrom: [{secretRef: {name: odd}}]", "not UTF-8"},
		"a feed has a name":                {entity.Trigger, "feed: {}", "spec.feed.name is missing"},
		"its own parameters are reserved":  {entity.Trigger, "feed: {name: f, parameters: {authKey: hunter2}}", `"authKey" is set by wskctl`},
		"a rule needs both ends":           {entity.Rule, "trigger: t", "spec.function is missing"},
		"a trigger is in no package":       {entity.Rule, "trigger: p/t, function: f", "no valid trigger name"},
		"a function runs something":        {f, "", "nothing to run"},
		"a sequence is not empty":          {f, "sequence: []", "the sequence is empty"},
		"it has no parameters":             {f, "sequence: [a], parameters: {a: 1}", "discards spec.parameters"},
		"and no entry point":               {f, "sequence: [a], main: m", "remove spec.main"},
		"an image replaces the runtime":    {f, image + "runtime: go:default", "not both"},
		"blackbox needs an image":          {f, "runtime: blackbox, code: {path: a.JS}", "needs an image"},
		"inline text tells no runtime":     {f, "code: {inline: a();}", "set spec.runtime"},
		"nor does a directory's name":      {f, "code: {path: lib.js}", "set spec.runtime"},
		"a missing path is enough to say":  {f, "code: {path: gone}", "gone does not exist"},
		"code has a source":                {f, "code: {}", "no source"},
		"only one":                         {f, "code: {inline: a, path: b}", "several sources"},
		"and no other source's fields":     {f, "code: {path: a.JS, key: k}", "goes only with spec.code.configMapRef"},
		"a URL is no path":                 {f, "code: {path: 'https://hunter2@a.invalid/a.js'}", "use url"},
		"a URL needs a checksum":           {f, "code: {url: 'https://a.invalid/a.js?hunter2'}", "needs a checksum"},
		"and is HTTP":                      {f, "code: {url: 'ftp://hunter2@a.invalid/a.js', sha256: " + sum + "}", "URL is not valid"},
		"its Secret has known keys":        {f, "code: {url: 'https://a.invalid/a.js', secretRef: {name: odd}, sha256: " + sum + "}", "username and password"},
		"the network can be withheld":      {f, "code: {url: 'https://a.invalid/a.js', sha256: " + sum + "}", "downloads are not allowed"},
		"memory is not in bytes":           {f, image + "limits: {memory: 256}", "such as 256Mi"},
		"nor in decimal megabytes":         {f, image + "limits: {memory: 256M}", "such as 256Mi"},
		"an absurd exponent is not worked": {f, image + `limits: {memory: "1e999999999"}`, "far too large"},
		"a timeout is whole milliseconds":  {f, image + "limits: {timeout: 1500us}", "whole milliseconds"},
	} {
		t.Run(intent, func(t *testing.T) {
			e, diags := run(t, convert.Full, c.kind, c.spec)
			require.Len(t, diags, 1)
			assert.Contains(t, diags[0].Message(), c.want)
			assert.Contains(t, diags[0].Message(), "; ", "a remedy follows the cause")
			assert.NotContains(t, diags[0].Message(), "hunter2")
			assert.Equal(t, strings.HasPrefix(strings.TrimPrefix(c.spec, image), "name:"), e == nil, "only a bad name loses the entity")
			assert.True(t, e == nil || e.Incomplete)
		})
	}
}

func TestOfflineLeavesPlaceholders(t *testing.T) {
	e, diags := run(t, convert.Offline, entity.Trigger, `feed: {name: f, parametersFrom: [
		{secretRef: {name: z}, key: a}, {configMapRef: {name: z}, key: k, as: b}, {secretRef: {name: z}}]}`)
	require.Empty(t, diags)
	assert.Equal(t, "a=* b=", sketch(e.Feed.Parameters))
	assert.True(t, e.Incomplete)
	assert.True(t, e.Feed.Incomplete)

	e, diags = run(t, convert.Offline, entity.Function, "code: {url: 'https://a.invalid/a.jar?v=1', sha256: "+strings.Repeat("ab", 32)+"}")
	require.Empty(t, diags)
	assert.Equal(t, entity.Exec{Runtime: "java:default"}, e.Exec)
	assert.True(t, e.Incomplete)
}

func TestNamesNeedsNothingElse(t *testing.T) {
	e, diags := run(t, convert.NamesOnly, entity.Function, "package: p, deletionPolicy: Orphan, code: {path: gone}, envFrom: [{secretRef: {name: z}}]")
	require.Empty(t, diags)
	assert.Equal(t, &entity.Entity{Kind: entity.Function, Name: entity.Name{Package: "p", Base: "x"}, Orphan: true, Incomplete: true}, e)
}

func TestFilesCanBeWithheld(t *testing.T) {
	function := &v1alpha1.Function{ObjectMeta: metav1.ObjectMeta{Name: "x"}, Spec: v1alpha1.FunctionSpec{Code: &v1alpha1.Code{Path: "a.js"}}}
	_, diags := convert.New(convert.Options{}).Convert(t.Context(), resource.Resource{Object: function})
	require.Len(t, diags, 1)
	assert.Contains(t, diags[0].Message(), "no files to read here")
}

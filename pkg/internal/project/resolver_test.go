package project_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/testproject"
)

func TestWhereReferencesAreRead(t *testing.T) {
	const (
		keyed    = "secretRef: {name: my-db}, key: apiKey"
		whole    = "secretRef: {name: my-db}"
		variable = "MY_DB_API_KEY"
		secret   = "apiVersion: v1\nkind: Secret\nmetadata: {name: my-db}\n"
	)
	for intent, c := range map[string]struct {
		reference   string
		files       files
		environment map[string]string
		envFile     string
		want        string
		public      bool
		diags       []string
	}{
		"a document comes first":         {reference: keyed, files: files{"app/s.yaml": secret + "stringData: {apiKey: doc}"}, environment: map[string]string{variable: "env"}, want: "doc"},
		"then the environment":           {reference: keyed, files: files{"app/.env": variable + "=file"}, environment: map[string]string{variable: "env"}, want: "env"},
		"then the project's .env":        {reference: keyed, files: files{"app/.env": variable + "=near", ".env": variable + "=far"}, want: "near"},
		"else the working directory's":   {reference: keyed, files: files{"app/.env/python": "", ".env": variable + "=far"}, want: "far"},
		"or the named file in its place": {reference: keyed, files: files{"app/.env": "broken", "prod": variable + "=named"}, envFile: "home/prod", want: "named"},
		"then the object's own file":     {reference: keyed, files: files{".env.my-db": "apiKey=own"}, want: "own"},
		"which alone serves every key":   {reference: whole, files: files{"app/.env.my-db": "apiKey=own", "app/.env": "broken"}, want: "own"},
		"camel case may stay unsplit":    {reference: keyed, environment: map[string]string{"MY_DB_APIKEY": "env"}, want: "env"},
		"a ConfigMap document is public": {
			reference: "configMapRef: {name: c}", files: files{"app/c.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {apiKey: doc}}"},
			want: "doc", public: true,
		},
		"its variable is not":         {reference: "configMapRef: {name: c}, key: apiKey", environment: map[string]string{"C_API_KEY": "env"}, want: "env"},
		"optional may find nothing":   {reference: keyed + ", optional: true"},
		"an unused Secret may be bad": {reference: "secretRef: {name: z}, optional: true", files: files{"app/s.yaml": secret + "sops: {}"}},
		"a missing key names every place": {
			reference: keyed,
			diags:     []string{"add the Secret to the inputs, set MY_DB_API_KEY in the environment or .env, or set apiKey in .env.my-db"},
		},
		"so does a missing object": {reference: whole, diags: []string{"add it to the inputs, put its values in the file .env.my-db"}},
		"an empty variable does not fall back": {
			reference: keyed, files: files{".env": variable + "=hunter2"}, environment: map[string]string{variable: ""},
			diags: []string{"comes from the variable MY_DB_API_KEY, which is empty"},
		},
		"nor does a document without the key": {
			reference: keyed, files: files{"app/s.yaml": secret + "stringData: {a: hunter2}"}, environment: map[string]string{variable: "env"},
			diags: []string{`has no key "apiKey"`},
		},
		"nor a broken one, optional or not": {
			reference: keyed + ", optional: true", files: files{"app/s.yaml": secret + "stringData:\n  apiKey: 'hunter2"},
			diags: []string{"warning app/s.yaml:5: skipped", "error app/s.yaml:5: invalid YAML"},
		},
		"an empty value is an error":  {reference: keyed, files: files{"app/s.yaml": secret + "stringData: {apiKey: ''}"}, diags: []string{"at app/s.yaml:1 is empty"}},
		"in an object's own file too": {reference: whole, files: files{".env.my-db": "\nhunter2="}, diags: []string{"error .env.my-db:2: the variable is empty"}},
		"two documents are ambiguous": {reference: whole, files: files{"app/s.yaml": secret + "---\n" + secret}, diags: []string{`error app/s.yaml:5: Secret "my-db" is also declared at app/s.yaml:1`}},
		"a broken .env is named once": {reference: keyed, files: files{".env": "hunter2"}, diags: []string{"error .env:1: the line is no assignment"}},
		"a named file must exist":     {reference: keyed, envFile: "home/prod", diags: []string{"error prod: the env file cannot be read"}},
	} {
		t.Run(intent, func(t *testing.T) {
			inputs := files{"app/a.yaml": declare("Package", "name: p", "parametersFrom: [{"+c.reference+"}]")}
			maps.Copy(inputs, c.files)
			o := inputs.options()
			o.EnvFile = c.envFile
			o.Environment = func(name string) (string, bool) { value, ok := c.environment[name]; return value, ok }
			p := load(t, o)
			assertProblems(t, p, c.diags...)
			want := entity.Values{}
			if c.want != "" {
				want["apiKey"] = entity.Value{JSON: entity.String(c.want), Secret: !c.public}
			}
			assert.Equal(t, want, testproject.WithoutSources(p.Entities()[0].Parameters))
			assert.Equal(t, len(c.diags) > 0, p.Entities()[0].Incomplete)
		})
	}
}

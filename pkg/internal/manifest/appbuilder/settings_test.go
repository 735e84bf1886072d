package appbuilder_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/testproject"
)

func TestWebDomain(t *testing.T) {
	const (
		manifest = "application:\n  runtimeManifest: {packages: {p: {actions: {a: {function: a.js, runtime: 'nodejs:22', web: 'yes'}}}}}\n"
		frontEnd = "web-src/index.html"
	)
	for name, c := range map[string]struct {
		files             files
		globalStage, want string
	}{
		"headless":           {},
		"a front end":        {files: files{frontEnd: ""}, want: "adobeio-static.net"},
		"a hostname":         {files: files{"app.config.yaml": manifest + "  hostname: https://Apps.example.com\n"}, want: "apps.example.com"},
		"an invalid one":     {files: files{"app.config.yaml": manifest + "  hostname: a.example/?b\n"}},
		"a hostname in .aio": {files: files{".aio": "{\n  app: {\n    hostname: apps.example.com\n  }\n}"}, want: "apps.example.com"},
		"the stage in .aio":  {files: files{frontEnd: "", ".aio": "cli: {env: stage}"}, globalStage: "prod", want: "dev.runtime.adobe.io"},
		"the user's stage":   {files: files{frontEnd: ""}, globalStage: "stage", want: "dev.runtime.adobe.io"},
	} {
		t.Run(name, func(t *testing.T) {
			options := testproject.Case{Files: and(files{"app.config.yaml": manifest, "a.js": "exports.main = () => ({})"}, c.files)}.Options()
			options.AioSetting = func(string) string { return c.globalStage }
			loaded := project.Load(t.Context(), options)
			defer loaded.Close()
			require.NoError(t, loaded.Diagnostics().Err())
			domains := map[string]string{}
			for _, e := range loaded.Entities() {
				domains[e.Name.String()] = e.WebDomain
			}
			assert.Equal(t, map[string]string{"p": "", "p/a": c.want}, domains)
		})
	}
}

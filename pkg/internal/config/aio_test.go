package config_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/config"
	"github.com/wskctl/wskctl/pkg/internal/environment"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
)

// These tests only choose a target, and make no client.
const (
	adobe       = "https://adobeioruntime.net"
	service     = "https://deploy-service.app-builder.adp.adobe.io/runtime"
	aioEnv      = "AIO_runtime_auth=env:secret\nAIO_runtime_namespace=12-shop\nAIO_runtime_apihost=" + adobe + "\n"
	otherHost   = "AIO_runtime_apihost=other.example\n"
	globalKey   = "runtime: {auth: 'global:secret'}\n"
	production  = `{"project": {"workspace": {"name": "Production"}}}`
	tokenPrefix = "AIO_IMS_CONTEXTS_CLI_ACCESS__TOKEN_"
)

// loggedIn returns the global file as aio login writes it, with a token that lasts so long.
func loggedIn(lasts time.Duration) string {
	return fmt.Sprintf("{\n  ims: {\n    contexts: {\n      cli: {\n        access_token: {\n          token: \"secret-token\",\n"+
		"          expiry: %d\n        }\n      }\n    }\n  }\n}", time.Now().Add(lasts).UnixMilli())
}

type aioCase struct {
	// files are in the project's directory, where global is aio's global file and home/ is the user's.
	files       map[string]string
	variables   []string
	flags       config.Flags
	environment string
}

func (c aioCase) find(t *testing.T) (openwhisk.Target, config.Workspace, error) {
	t.Chdir(t.TempDir())
	for name, text := range c.files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
	getenv := func(name string) string {
		for _, variable := range c.variables {
			if value, ok := strings.CutPrefix(variable, name+"="); ok {
				return value
			}
		}
		return ""
	}
	selected, err := environment.Select(environment.Options{Name: c.environment})
	require.NoError(t, err)
	env := config.Environment{Getenv: getenv, Environ: c.variables, ReadFile: config.ReadFile, Home: "home", AioFile: "global"}
	return config.FindAioTarget(t.Context(), c.flags, env, selected, ".")
}

type texts = map[string]string

func TestAioTarget(t *testing.T) {
	valid := loggedIn(time.Hour)
	wskprops := "APIHOST=mine.example\nAUTH=props:secret\n"
	for name, c := range map[string]struct {
		aioCase
		host, key, service, says string
	}{
		"the key without a token": {aioCase: aioCase{files: texts{".env": aioEnv}}, key: "env", says: "aio has left no token"},
		"the service with a token": {
			aioCase: aioCase{files: texts{".env": aioEnv, "global": valid}}, key: "env", service: service, says: "with the token from global",
		},
		"an expired token":        {aioCase: aioCase{files: texts{".env": aioEnv, "global": loggedIn(-time.Hour)}}, key: "env", says: "has expired"},
		"a token about to expire": {aioCase: aioCase{files: texts{".env": aioEnv, "global": loggedIn(time.Minute)}}, key: "env", says: "has expired"},
		"the key on request": {
			aioCase: aioCase{files: texts{".env": aioEnv, "global": valid}, variables: []string{"USE_RUNTIME_AUTH=true"}}, key: "env", says: "USE_RUNTIME_AUTH",
		},
		"CI, whose token has its own expiry": {
			aioCase: aioCase{files: texts{"global": loggedIn(-time.Hour)}, variables: []string{"AIO_RUNTIME_AUTH=ci:secret", tokenPrefix + "TOKEN=secret-token"}},
			key:     "ci", service: service, says: tokenPrefix,
		},
		"the current context, in YAML": {
			aioCase: aioCase{files: texts{".env": aioEnv, "global": "ims:\n  config: {current: CI}\n  contexts: {ci: {access_token: {token: secret-token}}}\n"}},
			key:     "env", service: service, says: "deploy service",
		},
		"the stage": {
			aioCase: aioCase{files: texts{".env": aioEnv + "AIO_CLI_ENV=stage\n", "global": valid}},
			key:     "env", service: "https://deploy-service.stg.app-builder.adp.adobe.io/runtime", says: "deploy service",
		},
		"the user's own service": {
			aioCase: aioCase{files: texts{".env": aioEnv, "global": valid}, variables: []string{"AIO_DEPLOY_SERVICE_URL=https://mine.example/"}},
			key:     "env", service: "https://mine.example/runtime", says: "deploy service",
		},
		"the service in place of the host": {
			aioCase: aioCase{files: texts{".env": "AIO_runtime_auth=env:secret\nAIO_runtime_apihost=" + service, "global": valid}},
			key:     "env", service: service, says: "deploy service",
		},
		"no token for the project's server": {
			aioCase: aioCase{files: texts{".env": aioEnv + otherHost + "AIO_DEPLOY_SERVICE_URL=other.example", "global": valid}},
			host:    "other.example", key: "env", says: "not Adobe's",
		},
		"variables before .env": {
			aioCase: aioCase{files: texts{".env": aioEnv}, variables: []string{"aio_Runtime_Auth=ci:secret"}}, key: "ci", says: "no token",
		},
		".aio before the global file": {
			aioCase: aioCase{files: texts{".aio": "{\n// A comment\nRuntime: {auth: \"local:secret\"}\n}", "global": globalKey}}, key: "local", says: "no token",
		},
		"aio before ~/.wskprops":  {aioCase: aioCase{files: texts{"global": globalKey, "home/.wskprops": wskprops}}, key: "global", says: "no token"},
		"~/.wskprops without aio": {aioCase: aioCase{files: texts{"global": valid, "home/.wskprops": wskprops, ".env/x": ""}}, host: "mine.example", key: "props"},
		"wskctl's variables, despite a broken file": {
			aioCase: aioCase{files: texts{".env": aioEnv, "global": "{"}, variables: []string{"WHISK_APIHOST=mine.example", "WHISK_AUTH=whisk:secret"}},
			host:    "mine.example", key: "whisk",
		},
		"--auth": {aioCase: aioCase{files: texts{".env": aioEnv, "global": valid}, flags: config.Flags{Auth: "flag:secret"}}, key: "flag"},
		"--apihost": {
			aioCase: aioCase{files: texts{".env": aioEnv, "global": valid}, flags: config.Flags{APIHost: "mine.example"}}, host: "mine.example", key: "env", says: "not Adobe's",
		},
		"an environment's env file": {
			aioCase: aioCase{environment: "qa", variables: []string{"AIO_RUNTIME_AUTH=ci:secret"}, files: texts{
				".env": aioEnv, "global": valid, ".env.qa": "AIO_runtime_auth=qa:secret\n", "wskctl.config.yaml": "environments: {qa: {envFile: .env.qa}}",
			}},
			key: "qa", service: service, says: "deploy service",
		},
		"no token for an environment's server": {
			aioCase: aioCase{environment: "qa", files: texts{
				"global": valid, ".env.qa": "AIO_runtime_auth=qa:secret\n",
				"wskctl.config.yaml": "environments: {qa: {envFile: .env.qa, apihost: other.example}}",
			}},
			host: "other.example", key: "qa", says: "not Adobe's",
		},
	} {
		t.Run(name, func(t *testing.T) {
			target, workspace, err := c.find(t)
			require.NoError(t, err)
			assert.Equal(t, cmp.Or(c.host, adobe), target.Host)
			assert.Equal(t, c.key+":secret", string(target.Key))
			assert.Empty(t, target.Token)
			if c.service == "" {
				assert.Nil(t, target.DeployService)
			} else {
				require.NotNil(t, target.DeployService)
				assert.Equal(t, c.service, target.DeployService.Host)
				assert.Equal(t, "secret-token", string(target.DeployService.Token))
			}
			if c.says == "" {
				assert.Empty(t, workspace.SignIn)
			} else {
				require.Len(t, workspace.SignIn, 1)
				assert.Contains(t, workspace.SignIn[0].Message(), c.says)
			}
		})
	}
}

func TestAioRefusals(t *testing.T) {
	valid := loggedIn(time.Hour)
	const withheld = "is not sent to"
	for name, c := range map[string]struct {
		aioCase
		says string
	}{
		"a global key, and a host in .env": {aioCase{files: texts{".env": otherHost, "global": globalKey}}, withheld},
		"a variable's key, and a host in .env": {
			aioCase{files: texts{".env": aioEnv + otherHost}, variables: []string{"AIO_RUNTIME_AUTH=ci:secret"}}, withheld,
		},
		"WHISK_AUTH, and a host in .env":  {aioCase{files: texts{".env": otherHost}, variables: []string{"WHISK_AUTH=whisk:secret"}}, withheld},
		"WHISK_TOKEN, and a host in .env": {aioCase{files: texts{".env": otherHost}, variables: []string{"WHISK_TOKEN=secret"}}, withheld},
		"--auth, and a host in .env":      {aioCase{files: texts{".env": otherHost}, flags: config.Flags{Auth: "flag:secret"}}, withheld},
		"~/.wskprops, and a host in .env": {aioCase{files: texts{".env": otherHost, "home/.wskprops": "AUTH=props:secret"}}, withheld},
		"a key in .env, and a host in .aio": {
			aioCase{files: texts{".env": "AIO_runtime_auth=env:secret", ".aio": "runtime: {apihost: other.example}"}}, withheld,
		},
		"Adobe's host without TLS":   {aioCase{files: texts{".env": "AIO_runtime_apihost=http://adobeioruntime.net", "global": globalKey}}, withheld},
		"another namespace's domain": {aioCase{files: texts{".env": "AIO_runtime_apihost=13-other.adobeioruntime.net", "global": globalKey}}, withheld},
		"a global key, and an environment's host": {
			aioCase{environment: "qa", files: texts{"global": globalKey, "wskctl.config.yaml": "environments: {qa: {apihost: other.example}}"}}, withheld,
		},
		"a service in .env": {aioCase{files: texts{".env": aioEnv + "AIO_DEPLOY_SERVICE_URL=https://other.example", "global": valid}}, withheld},
		"a service in .aio": {aioCase{files: texts{".env": aioEnv, ".aio": "deploy: {service: {url: other.example}}", "global": valid}}, withheld},
		"Adobe's service without TLS": {
			aioCase{files: texts{".env": aioEnv + "AIO_DEPLOY_SERVICE_URL=http://deploy-service.app-builder.adp.adobe.io", "global": valid}}, withheld,
		},
		"the service as --apihost":   {aioCase{files: texts{".env": aioEnv}, flags: config.Flags{APIHost: service}}, "at which no function answers"},
		"an empty key hides another": {aioCase{files: texts{".env": aioEnv}, variables: []string{"AIO_RUNTIME_AUTH="}}, "no key is set"},
		"no .env under an environment": {
			aioCase{environment: "qa", files: texts{".env": aioEnv, "wskctl.config.yaml": "environments: {qa: {prune: true}}"}}, "has no server",
		},
		"nothing":      {aioCase{}, "aio app use"},
		"broken Hjson": {aioCase{files: texts{".env": aioEnv, "global": "{\n  a: 1\n  secret token: [\n"}}, "global:3: aio's settings cannot be read"},
		"broken YAML":  {aioCase{files: texts{".env": aioEnv, ".aio": "a: [secret\n"}}, "aio's settings cannot be read"},
		"a list":       {aioCase{files: texts{".env": aioEnv, ".aio": "- secret\n"}}, "not a map"},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := c.find(t)
			require.ErrorContains(t, err, c.says)
			assert.NotContains(t, err.Error(), "secret")
		})
	}
}

func TestProductionIsProtected(t *testing.T) {
	flags := config.Flags{APIHost: "mine.example", Auth: "flag:secret"}
	withEnvFile := func(name string) aioCase {
		return aioCase{environment: "e", files: texts{".aio": production, name: aioEnv, "wskctl.config.yaml": "environments: {e: {envFile: " + name + "}}"}}
	}
	for name, c := range map[string]struct {
		aioCase
		namespace string
		protected bool
	}{
		"by .aio":                     {aioCase{files: texts{".env": aioEnv, ".aio": production}}, "12-shop", true},
		"by variables":                {aioCase{variables: []string{"AIO_RUNTIME_AUTH=ci:secret", "AIO_PROJECT_WORKSPACE_NAME=Production"}}, "12-shop", true},
		"with its key in a flag":      {aioCase{files: texts{".env": aioEnv, ".aio": production}, flags: flags}, "12-shop", true},
		"in an environment with .env": {withEnvFile(".env"), "12-shop", true},
		"another workspace":           {aioCase{files: texts{".env": aioEnv, ".aio": "project: {workspace: {name: Stage}}"}}, "12-shop", false},
		"another namespace":           {aioCase{files: texts{".env": aioEnv, ".aio": production}, flags: flags}, "guest", false},
		"another env file":            {withEnvFile(".env.qa"), "12-shop", false},
	} {
		t.Run(name, func(t *testing.T) {
			_, workspace, err := c.find(t)
			require.NoError(t, err)
			assert.Equal(t, c.protected, workspace.CheckUnprotected(c.namespace) != nil)
		})
	}
}

package config

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/manifest/aio"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
)

// These are the addresses of Adobe's deploy service, which has OpenWhisk's routes below servicePath.
const (
	productionService = "https://deploy-service.app-builder.adp.adobe.io"
	stageService      = "https://deploy-service.stg.app-builder.adp.adobe.io"
	servicePath       = "/runtime"
)

const (
	aioService     = "deploy.service.url"
	useKeyVariable = "USE_RUNTIME_AUTH"
	// tokenMargin is how long a token must still last, so that it does not expire during a deploy. aio asks the same.
	tokenMargin = 10 * time.Minute
	loginRemedy = "run aio login"
)

func isAdobesDeployService(host string) bool {
	return slices.ContainsFunc([]string{productionService, stageService}, func(service string) bool {
		return isSameServer(service+servicePath, host)
	})
}

// signIn has the target's writes go through the deploy service if aio has left a token, and says which way they go.
func (s *aioSettings) signIn(target *openwhisk.Target, flags Flags, env Environment) (notes diag.List, err error) {
	service, isUsers := s.deployService()
	withKey := "writes use the key from " + target.KeySource
	token, expired := s.token()
	useKey, _ := strconv.ParseBool(env.variable(useKeyVariable).value)
	switch {
	case !isUsers && !isSameServer(adobeHost, target.Host):
		// The token would write to whichever of Adobe's namespaces that server claims to have.
		notes.Notef(diag.SignIn, diag.Position{}, "%s, as the server is not Adobe's", withKey)
		return notes, nil
	case useKey:
		notes.Notef(diag.SignIn, diag.Position{}, "%s, as %s says", withKey, useKeyVariable)
		return notes, nil
	case token.value == "":
		notes.Notef(diag.SignIn, diag.Position{}, "%s, as aio has left no token", withKey).
			Advisef("%s to use Adobe's deploy service", loginRemedy)
		return notes, nil
	case expired:
		notes.Warnf(diag.SignIn, diag.Position{}, "%s, as the token from %s has expired or is about to", withKey, token.source).
			Advisef("%s to use Adobe's deploy service", loginRemedy)
		return notes, nil
	case !isUsers && !isAdobesDeployService(service.value):
		notes.Errorf(diag.WrongTarget, diag.Position{},
			"aio's token is not sent to the deploy service that %s names, as a project's files cannot choose where it goes", service.source).
			Advisef("remove that setting, or confirm it in the variable AIO_DEPLOY_SERVICE_URL")
		return nil, notes.Err()
	}
	target.DeployService = &openwhisk.Target{
		Host: service.value, HostSource: service.source,
		Token: openwhisk.Token(token.value), TokenSource: token.source,
		CredentialRemedy: loginRemedy + ", or write with the key by setting " + useKeyVariable + "=true",
		Insecure:         target.Insecure, TrustRemedy: target.TrustRemedy, InsecureRemedy: target.InsecureRemedy,
	}
	if flags.CACert != "" {
		// The CA of an environment is the project's choice, and so must not vouch for the service.
		target.DeployService.CA = target.CA
	}
	notes.Notef(diag.SignIn, diag.Position{}, "writes go through Adobe's deploy service, with the token from %s", token.source)
	return notes, nil
}

// deployService returns the service's API host, and whether the user's own settings name it.
func (s *aioSettings) deployService() (service setting, isUsers bool) {
	named, layer := s.all.Find(aioService)
	service = fromAio(named)
	isUsers = service.value != "" && s.isUsers(layer)
	if aio.IsStage(s.all.Get(aio.KeyStage).Value) {
		service = cmp.Or(service, setting{stageService, "aio's default for its stage"})
	}
	service = cmp.Or(service, setting{productionService, "aio's default"})
	service.value = strings.TrimRight(service.value, "/") + servicePath
	return service, isUsers
}

// token returns the access token of aio's current context. One that has no expiry is left for the service to judge.
func (s *aioSettings) token() (token setting, expired bool) {
	prefix := aio.ContextPrefix(cmp.Or(s.all.Get(aio.KeyContext).Value, aio.DefaultContext)) + "access_token."
	found, layer := s.all.Find(prefix + "token")
	if layer == nil {
		return setting{}, false
	}
	if layer == &s.local || layer == &s.global {
		// The whole key would only be in the way.
		found.Source = layer.Name
	}
	expiry, _ := layer.Get(prefix + "expiry")
	milliseconds, err := strconv.ParseFloat(expiry.Value, 64)
	return fromAio(found), err == nil && milliseconds < float64(time.Now().Add(tokenMargin).UnixMilli())
}

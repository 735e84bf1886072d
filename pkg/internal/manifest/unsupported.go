package manifest

import (
	"path"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

var serverlessName = lazyregexp.New(`^serverless\.(ya?ml|json|[cm]?js|ts)$`)

// reportOtherDeployer reports whether a file is for a deployer whose format wskctl does not read, and records it if so.
func reportOtherDeployer(set *resource.Set, file resource.File) bool {
	const (
		export  = "if it is deployed to OpenWhisk, wskctl export writes manifests from the server, and otherwise wskctl init starts a project"
		rewrite = "it is not for OpenWhisk, so start a project with wskctl init and declare its functions there"
	)
	name := path.Base(file.Name)
	mentions := func(word string) bool { return kit.Mentions(file.Text, word) }

	var deployer, remedy string
	switch {
	case serverlessName().MatchString(name), mentions("serverless-openwhisk") && mentions("provider:"):
		deployer = "the Serverless Framework"
		remedy = export
	case mentions("runtimeManifest:"):
		set.Unsupported.Errorf(diag.Unsupported, file.At(0),
			"this file is a part of an Adobe App Builder project").
			Advisef("name the directory that has its app.config.yaml")
		return true
	case mentions("AWS::Serverless"):
		deployer = "AWS SAM"
		remedy = rewrite
	case mentions("name: openfaas"):
		deployer = "OpenFaaS"
		remedy = rewrite
	case name == "func.yaml" && mentions("runtime:"):
		deployer = "Knative Functions or Fn"
		remedy = rewrite
	default:
		return false
	}
	set.Unsupported.Errorf(diag.Unsupported, file.At(0), "this file is for %s, whose format wskctl does not read", deployer).
		Advisef("%s", remedy)
	return true
}

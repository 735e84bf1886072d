package resource

import (
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// Stage is the point of a deploy at which a hook runs. The constants are in that order.
type Stage int

const (
	// BeforeBuild hooks may create code and change manifests, so the files are read again after them.
	BeforeBuild Stage = iota
	// ConfigureBuild hooks compute the settings of a build.
	ConfigureBuild
	// AfterBuild hooks run once the code has been read. Their failure is only a warning.
	AfterBuild
	// BeforeDeploy hooks may stop the deploy.
	BeforeDeploy
	// AfterDeploy hooks run once the deploy has succeeded.
	AfterDeploy
)

// Hook is code of the project's own that a deploy runs. A format only declares it. Package project
// decides whether it runs, and then reads the files again with its result in Settings.HookResults.
type Hook struct {
	// ID is the same in each reading of the files.
	ID string
	// Name is what messages call it, such as "the hook pre-app-build".
	Name     string
	Position diag.Position
	Stage    Stage
	// Dir is the directory in the file system that it runs in.
	Dir string

	// Script, if it is set, is a CommonJS program for Node.js. Its arguments are a file that holds Input, and
	// a file in which to leave its result as JSON.
	Script string
	Input  entity.JSON
	// Command is run by the shell if there is no Script, or if that has the result null. Its own result is true.
	Command string

	// EnvFile has further variables for it, in the syntax EnvSyntax. All but those in Public count as secrets.
	EnvFile   string
	EnvSyntax EnvSyntax
	Public    []string
	// Secrets are other values that it may come by, and that must not be shown in its output.
	Secrets []string
}

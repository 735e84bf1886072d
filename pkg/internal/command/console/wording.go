package console

import (
	"maps"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/export"
	"github.com/wskctl/wskctl/pkg/internal/render"
)

// wskctlWording returns the flags and commands that wskctl's remedies name.
func wskctlWording() diag.Wording {
	return diag.Wording{
		diag.OptionAdopt:           "--adopt",
		diag.OptionAdoptFrom:       "--adopt-from",
		diag.OptionAllowUnset:      "--allow-unset",
		render.OptionArtifacts:     "--artifacts",
		render.OptionArtifactsURL:  "--artifacts and --url-base",
		export.OptionOverwrite:     "--force",
		diag.OptionAuth:            "--auth",
		diag.OptionConfirm:         "--yes, as there is no terminal to ask",
		diag.OptionDestroy:         "undeploy",
		diag.OptionEnvFile:         "--env-file",
		diag.OptionEnvironment:     "-e",
		diag.OptionPrebuilt:        "--prebuilt",
		diag.OptionRunHooks:        "--run-hooks",
		diag.OptionRunCommands:     "-e in place of WSKCTL_ENV",
		diag.OptionLockTimeout:     "--lock-timeout",
		diag.OptionForceFeeds:      "--force-feeds",
		diag.OptionHost:            "--apihost",
		diag.OptionInit:            "wskctl init",
		diag.OptionManifestKey:     "wskctl wskdeploy",
		diag.OptionMaxCodeSize:     "WSKCTL_MAX_CODE_SIZE",
		diag.OptionName:            "--name",
		diag.OptionNamespace:       "--namespace",
		diag.OptionPrefix:          "--prefix",
		diag.OptionPrune:           "--prune",
		diag.OptionRefresh:         "--refresh",
		diag.OptionRepairDrift:     "--on-drift repair",
		diag.OptionRuntimeFallback: "--runtime-fallback",
		diag.OptionSavedPlan:       "wskctl deploy --plan",
		diag.OptionSkipUnsupported: "--skip-unsupported",
		diag.OptionVariables:       "the environment or the env file",
	}
}

// WskdeployWording is wskctlWording for the wskdeploy command, which has other flags.
func WskdeployWording() diag.Wording {
	wording := wskctlWording()
	maps.Copy(wording, diag.Wording{
		diag.OptionAdopt:     "wskctl deploy --adopt",
		diag.OptionAdoptFrom: "wskctl deploy --adopt-from",
		diag.OptionDestroy:   "undeploy --projectname",
		diag.OptionName:      "--projectname",
		diag.OptionPrune:     "sync",
		diag.OptionRefresh:   "wskctl deploy --refresh",
	})
	delete(wording, diag.OptionEnvFile)
	delete(wording, diag.OptionManifestKey)
	delete(wording, export.OptionOverwrite)
	return wording
}

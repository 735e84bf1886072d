package appbuilder

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	_ "embed" // The programs for Node.js are files of their own.

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
)

const (
	hookBuildActions  = "build-actions"
	hookDeployActions = "deploy-actions"
)

//go:embed hook.cjs
var hookScript string

var wskctlCommand = lazyregexp.New(`\bwskctl\b`)

// readHooks declares the units' hooks that have not run yet.
func (l *loader) readHooks() {
	for _, u := range l.units {
		l.checkDeployActions(u)
		for _, known := range []struct {
			name  string
			stage resource.Stage
		}{
			{"pre-app-build", resource.BeforeBuild},
			{hookBuildActions, resource.BeforeBuild},
			{"post-app-build", resource.AfterBuild},
			{"pre-app-deploy", resource.BeforeDeploy},
			{"post-app-deploy", resource.AfterDeploy},
		} {
			if f := u.hooks[known.name]; f.IsSet() {
				l.Expect(f.Field, "write a command, or the path of a module", document.String, document.Bool)
			}
			_, hasRun := l.In.HookResults[l.hookID(u, known.name)]
			aioHasRun := l.In.Prebuilt && known.stage <= resource.AfterBuild
			if command := l.hookCommand(u, known.name); command != "" && !hasRun && !aioHasRun {
				l.declareHook(u, known.name, command, known.stage)
			}
		}
	}
}

func (l *loader) hookID(u *unit, name string) string {
	return strings.Join([]string{l.root, u.name, name}, " ")
}

// hookCommand returns the text of a hook, which is empty if the unit has none that applies.
func (l *loader) hookCommand(u *unit, name string) string {
	f := u.hooks[name]
	if !f.IsSet() || f.Is(document.Bool) && isOff(f) {
		return ""
	}
	if !f.Node.Is(document.String, document.Bool) {
		return "" // readHooks reports it.
	}
	// Where aio leaves the actions to wskctl, build-actions only keeps aio from building them.
	if name == hookBuildActions && (u.manifest.IsNull() || l.deploysWithWskctl(u)) {
		return ""
	}
	return strings.TrimSpace(f.Node.Text)
}

// deploysWithWskctl reports whether a unit's deploy-actions calls wskctl, itself or through a script of package.json.
func (l *loader) deploysWithWskctl(u *unit) bool {
	command := l.hookCommand(u, hookDeployActions)
	callsWskctl := func(script string) bool {
		return wskctlCommand().MatchString(l.packageJSON.Node.Get("scripts").TextOf(script))
	}
	return wskctlCommand().MatchString(command) || slices.ContainsFunc(strings.Fields(command), callsWskctl)
}

func (l *loader) checkDeployActions(u *unit) {
	if l.hookCommand(u, hookDeployActions) != "" && !u.manifest.IsNull() && !l.deploysWithWskctl(u) {
		l.CodeDiagnostics.Errorf(diag.Hook, u.hooks[hookDeployActions].At,
			"the hook %s takes the place of the deploy, so what it would deploy is not known", hookDeployActions).
			Advisef("remove it, or make it wskctl deploy")
	}
}

func (l *loader) declareHook(u *unit, name, command string, stage resource.Stage) {
	hook := l.newHook(l.hookID(u, name), "the hook "+name, u.hooks[name].At, stage)
	hook.Command = command
	// aio tries every hook as a module. Node.js need not be started where there is no such file.
	file, err := tree.Join(l.root, command)
	if err == nil && (l.exists(file) || l.exists(file+".js")) {
		hook.Script = hookScript
		hook.Input = l.hookInput(u, command)
	}
	l.Hooks = append(l.Hooks, hook)
}

func (l *loader) newHook(id, name string, at diag.Position, stage resource.Stage) resource.Hook {
	return resource.Hook{
		ID: id, Name: name, Position: at, Stage: stage, Dir: l.root,
		EnvFile: path.Join(l.root, envFile), EnvSyntax: resource.AioEnv,
		// These are part of the links that hooks print.
		Public:  []string{"AIO_RUNTIME_NAMESPACE", "AIO_RUNTIME_APIHOST"},
		Secrets: l.credentialsInFiles(),
	}
}

// pendingHook names the first hook that has not run and may create code. It is empty if there is none.
func (l *loader) pendingHook() string {
	for _, hook := range l.Hooks {
		if hook.Stage == resource.BeforeBuild {
			return hook.Name
		}
	}
	return ""
}

// usesZips reports whether something else than the bundler makes the zips of a unit's actions. A build-actions
// that is a module leaves them to the bundler unless it returns something true-ish.
func (l *loader) usesZips(u *unit) bool {
	return l.In.Prebuilt || l.hookCommand(u, hookBuildActions) != "" && l.In.HookResults[l.hookID(u, hookBuildActions)] != "false"
}

// hookInput returns the input of hook.cjs, which has the unit's configuration in the form that aio gives to a module.
func (l *loader) hookInput(u *unit, command string) entity.JSON {
	type object = map[string]any
	setting := func(name string) string {
		text, _ := l.variable("AIO_runtime_" + name)
		return cmp.Or(text, l.aio.Node.Get("runtime").TextOf(name))
	}
	hooks := object{}
	for name, f := range u.hooks {
		hooks[name] = l.asJSON(f)
	}
	config := object{
		"name":  u.name,
		"hooks": hooks,
		"app": object{
			"name": l.appName(), "version": cmp.Or(l.packageJSON.Node.TextOf("version"), "0.1.0"),
			"hasBackend": !u.manifest.IsNull(), "hasFrontend": u.hasFrontEnd, "hostname": l.staticHostname(u),
		},
		"ow": object{
			"namespace": setting("namespace"), "auth": setting("auth"), "apihost": cmp.Or(setting("apihost"), "https://adobeioruntime.net"),
			"apiversion": "v1", "package": l.packageName(packagePlaceholder),
		},
		"manifest": object{"src": legacyFile, "full": l.asJSON(u.manifest), "packagePlaceholder": packagePlaceholder},
		"s3":       object{},
	}
	if project := l.get(l.aio, "project"); !project.IsNull() {
		config["project"] = l.asJSON(project)
		config["imsOrgId"] = project.Node.Get("org").TextOf("ims_org_id")
	}
	if events := l.get(u.config, "events"); !events.IsNull() {
		config["events"] = l.asJSON(events)
	}
	input, _ := json.Marshal(object{"hook": command, "config": config, "paths": l.hookPaths(u)}) // It is plain data.
	return entity.JSON(input)
}

func (l *loader) staticHostname(u *unit) string {
	switch {
	case u.hostname.Is(document.String):
		return u.hostname.Node.Text
	case l.stage() == stageProduction:
		return "adobeio-static.net"
	default:
		return "dev.runtime.adobe.io"
	}
}

// hookPaths lists the settings that are absolute paths, each as its keys followed by its path from the root.
func (l *loader) hookPaths(u *unit) [][]string {
	var paths [][]string
	add := func(file string, keys ...string) { paths = append(paths, append(keys, tree.Rel(l.root, file))) }
	add(l.root, "root")
	add(u.dist, "app", "dist")
	add(u.actions, "actions", "src")
	add(path.Join(u.dist, "actions"), "actions", "dist")
	add(u.web, "web", "src")
	if u.hasFrontEnd {
		add(path.Join(u.web, "src", "config.json"), "web", "injectedConfig")
		add(path.Join(u.dist, "web-dev"), "web", "distDev")
		add(path.Join(u.dist, "web-prod"), "web", "distProd")
	}
	// What is wrong with these maps is reported when their actions are read.
	quiet := loader{included: l.included}
	for _, pkg := range quiet.entries(l.get(u.manifest, "packages")) {
		for _, action := range quiet.entries(l.get(pkg, "actions")) {
			if entry, ok := quiet.path(l.get(action, "function")); ok {
				add(entry, "manifest", "full", "packages", pkg.Key, "actions", action.Key, "function")
			}
		}
	}
	return paths
}

// asJSON returns a value as it is written.
func (l *loader) asJSON(f field) json.RawMessage {
	if f.IsNull() {
		return nil
	}
	var quiet kit.Loader
	if text := quiet.Encode(f.Field, verbatim, kit.VerbatimKey).JSON; json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	return nil
}

package appbuilder

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
)

const (
	keyApplication = "application"
	keyManifest    = "runtimeManifest"
)

// unit is the standalone application, or one extension. aio builds and deploys each by itself.
type unit struct {
	// name is "application", or an extension point such as "dx/excshell/1".
	name string
	// config is the unit's map in app.config.yaml. It is zero for a project of the older form.
	config   field
	manifest field
	// hooks has the scripts of package.json too, for the application.
	hooks map[string]field
	// dist, web and actions are directories in the file system, which need not exist.
	dist, web, actions string
	hasFrontEnd        bool
	hostname           field
	// webDomain is where Adobe serves the unit's web actions. It is empty for the runtime's own domain.
	webDomain string
}

// hookNames lists the hooks that a script of package.json can stand for.
func hookNames() []string {
	return []string{
		"pre-app-build", "build-actions", "build-static", "post-app-build",
		"pre-app-deploy", "deploy-actions", "deploy-static", "post-app-deploy",
		"pre-app-undeploy", "undeploy-actions", "undeploy-static", "post-app-undeploy",
		"pre-app-run", "post-app-run", "serve-static",
	}
}

// readUnits reads the project's files, and reports whether all of them could be read.
func (l *loader) readUnits() bool {
	ok := true
	if name := path.Join(l.root, packageFile); l.exists(name) {
		file, root, parsed := l.parse(name)
		file.Dir = l.root
		l.packageJSON = top(file, root)
		ok = parsed
	}
	l.aio = l.readAioFile()
	config, configOK := l.readRootFile(configFile)
	ok = l.checkKeys(config, keyApplication, "extensions") && configOK && ok

	application := l.readUnit(keyApplication, l.get(config, keyApplication), l.get(l.aio, "cna"), l.get(l.aio, "app"))
	if application.manifest.Node == nil {
		legacy, legacyOK := l.readRootFile(legacyFile)
		application.manifest = legacy
		ok = ok && legacyOK
	}
	scripts := l.get(l.packageJSON, "scripts")
	for _, name := range hookNames() {
		if _, taken := application.hooks[name]; !taken && l.get(scripts, name).IsSet() {
			application.hooks[name] = l.get(scripts, name)
		}
	}
	isStated := application.config.Node != nil || l.aio.Node.Has("app", "cna") || len(application.hooks) > 0
	if !application.manifest.IsNull() || isStated && application.hasFrontEnd {
		l.units = append(l.units, application)
	}
	for _, extension := range l.entries(l.get(config, "extensions")) {
		l.units = append(l.units, l.readUnit(extension.Key, extension))
	}
	return ok && !l.OverBudget()
}

// readRootFile reads a YAML file of the root, if it is there.
func (l *loader) readRootFile(name string) (f field, ok bool) {
	name = path.Join(l.root, name)
	if !l.exists(name) {
		return field{}, true
	}
	file, root, ok := l.readConfig(name, nil)
	return top(file, root), ok
}

// readUnit reads a unit's own keys. The fallbacks are maps that supply the keys which the unit lacks.
func (l *loader) readUnit(name string, config field, fallbacks ...field) *unit {
	l.checkKeys(config, keyManifest, "hooks")
	get := func(key string) field {
		for _, source := range slices.Concat([]field{config}, fallbacks) {
			if f := l.get(source, key); f.Node != nil {
				return f
			}
		}
		return field{}
	}
	// The default directories are beside the file that holds the unit's first key.
	dir := cmp.Or(config.dir, l.root)
	if config.Is(document.Map) && len(config.Node.Fields) > 0 {
		dir = l.child(config, config.Node.Fields[0]).dir
	}
	web := get("web")
	if web.Is(document.Map) {
		web = l.get(web, "src")
	}
	u := &unit{
		name: name, config: config, manifest: get(keyManifest), hooks: map[string]field{}, hostname: get("hostname"),
		dist:    l.directory(get("dist"), path.Join(l.root, "dist", strings.ReplaceAll(name, "/", "-"))),
		web:     l.directory(web, path.Join(dir, "web-src")),
		actions: l.directory(get("actions"), path.Join(dir, "actions")),
	}
	u.hasFrontEnd = l.exists(u.web)
	for _, hook := range l.entries(get("hooks")) {
		u.hooks[hook.Key] = hook
	}
	return u
}

// directory returns the path that a field names, or the fallback if it names none.
func (l *loader) directory(f field, fallback string) string {
	if !f.Is(document.String) || !f.IsSet() {
		return fallback
	}
	name, _ := l.path(f)
	return cmp.Or(name, fallback)
}

// appName returns the name in package.json, without its scope.
func (l *loader) appName() string {
	name := cmp.Or(l.packageJSON.Node.TextOf("name"), "unnamed-app")
	return name[strings.LastIndex(name, "/")+1:]
}

// packageName returns the name under which a package is deployed, which is empty for the default one.
func (l *loader) packageName(written string) string {
	switch written {
	case packagePlaceholder:
		return l.appName() + "-" + cmp.Or(l.packageJSON.Node.TextOf("version"), "0.1.0")
	case kit.DefaultPackage:
		return ""
	default:
		return written
	}
}

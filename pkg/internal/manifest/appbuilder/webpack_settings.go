package appbuilder

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

// An object with one of these keys stands for a function or a regular expression, or for a plugin.
const (
	keyCode   = "$code"
	keyPlugin = "$plugin"
)

const modeProduction = "production"

var (
	// definedName and definedValue match what esbuild can define, apart from JSON.
	definedName  = lazyregexp.New(`^[A-Za-z_$][\w$]*(\.[A-Za-z_$][\w$]*)*$`)
	definedValue = lazyregexp.New(`^'[^'\\\n]*'$`)
)

// webpackSettings translates a webpack configuration, which is the user's JSON.
type webpackSettings struct {
	resource.Webpack
	stage, mode string
	// nodeEnv is optimization.nodeEnv, or nil.
	nodeEnv any
	// unknown names the settings that cannot be honoured.
	unknown []string
}

func newWebpackSettings(root, stage string) *webpackSettings {
	s := &webpackSettings{stage: stage, mode: modeProduction}
	s.Define = map[string]string{}
	s.Resolution = resource.Resolution{Dir: root, Aliases: map[string]string{}, ExtensionAliases: map[string][]string{}}
	return s
}

// finish adds what aio and the mode set.
func (s *webpackSettings) finish() *resource.Webpack {
	const nodeEnv = "process.env.NODE_ENV"
	name, isNamed := s.nodeEnv.(string)
	if s.Define[nodeEnv] == "" && (isNamed || s.nodeEnv == nil && s.mode != "none") {
		s.Define[nodeEnv] = string(entity.String(cmp.Or(name, s.mode)))
	}
	s.Define["WEBPACK_ACTION_BUILD"] = "true"
	s.Define["process.env.AIO_CLI_ENV"] = string(entity.String(s.stage))

	r := &s.Resolution
	r.MainFields = append(r.MainFields, "main")
	if len(r.Conditions) == 0 || slices.Contains(r.Conditions, "...") {
		r.Conditions = append(r.Conditions, "webpack", "node", "module", strings.Replace(s.mode, "none", modeProduction, 1))
	}
	slices.Sort(s.External)
	return &s.Webpack
}

// read takes the list of configurations that a file exports.
func (s *webpackSettings) read(exported entity.JSON) {
	var configs []any
	if json.Unmarshal([]byte(exported), &configs) != nil || len(configs) != 1 {
		s.unknown = append(s.unknown, "an export other than one configuration")
		return
	}
	s.readObject("", configs[0], s.readSetting)
}

// readObject calls read with the dotted path and the value of each entry, and lists those that it does not accept.
func (s *webpackSettings) readObject(prefix string, value any, read func(key string, value any) bool) bool {
	object, ok := value.(map[string]any)
	if !ok || object[keyCode] != nil {
		if prefix == "" {
			s.unknown = append(s.unknown, "an export that is no object")
		}
		return false
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if !read(prefix+key, object[key]) {
			s.unknown = append(s.unknown, prefix+key)
		}
	}
	return true
}

func (s *webpackSettings) readSetting(key string, value any) (ok bool) {
	switch key {
	case "target", "output.path", "output.filename": // aio overrides these.
		return true
	case "devtool", "name", "stats", "performance", "cache", "bail", "ignoreWarnings", "infrastructureLogging", "watchOptions",
		"experiments.typescript", "output.clean": // These do not change what the code does.
		return true
	case "output", "output.library", "optimization", "resolve", "module", "experiments":
		return s.readObject(key+".", value, s.readSetting)
	case "output.libraryTarget", "output.library.type":
		return value == "commonjs2" || value == "commonjs" || value == "umd"
	case "mode":
		s.mode, _ = value.(string)
		return s.mode == modeProduction || s.mode == "development" || s.mode == "none"
	case "optimization.minimize":
		s.Minify, ok = value.(bool)
		return ok
	case "optimization.nodeEnv":
		s.nodeEnv = value
		return true
	case "module.rules":
		return s.readList(key, value, s.readRule)
	case "plugins":
		return s.readList(key, value, s.readPlugin)
	case "externals":
		return s.readList(key, value, s.readExternal)
	default:
		return s.readResolve(key, value)
	}
}

func (s *webpackSettings) readResolve(key string, value any) (ok bool) {
	r := &s.Resolution
	switch key {
	case "resolve.extensions":
		r.Extensions, ok = stringList(value)
		return ok
	case "resolve.conditionNames":
		r.Conditions, ok = stringList(value)
		return ok
	case "resolve.mainFields":
		r.MainFields, ok = stringList(value)
		return ok && isSubset(r.MainFields, "main", "module", "browser")
	case "resolve.modules":
		dirs, ok := stringList(value)
		return ok && isSubset(dirs, "node_modules", "./node_modules")
	case "resolve.alias":
		return s.readObject(key+".", value, func(name string, value any) bool {
			target, ok := value.(string)
			r.Aliases[strings.TrimPrefix(name, key+".")] = target
			return ok && !path.IsAbs(target) && !strings.Contains(name, "*")
		})
	case "resolve.extensionAlias":
		return s.readObject(key+".", value, func(name string, value any) bool {
			extensions, ok := stringList(value)
			r.ExtensionAliases[strings.TrimPrefix(name, key+".")] = extensions
			return ok
		})
	default:
		return false
	}
}

// readList calls read for a single value or each item of a list. Like webpack, it skips what is false or null.
func (s *webpackSettings) readList(key string, value any, read func(key string, item any) bool) bool {
	items, isList := value.([]any)
	if !isList {
		return value == nil || read(key, value)
	}
	for i, item := range items {
		if name := fmt.Sprintf("%s[%d]", key, i); item != nil && item != false && !read(name, item) {
			s.unknown = append(s.unknown, name)
		}
	}
	return true
}

// readRule accepts a rule, or an item of its use, that only hands files to ts-loader. The bundler reads TypeScript itself.
func (s *webpackSettings) readRule(key string, rule any) bool {
	if loader, isName := rule.(string); isName {
		if loader != "ts-loader" && !strings.Contains(loader, "node_modules/ts-loader/") {
			s.unknown = append(s.unknown, fmt.Sprintf("%s (%s)", key, loader))
		}
		return true
	}
	return s.readObject(key+".", rule, func(name string, value any) bool {
		switch strings.TrimPrefix(name, key+".") {
		case "test", "include", "exclude":
			return true
		case "use", "loader":
			return s.readList(name, value, s.readRule)
		case "options":
			return s.readObject(name+".", value, s.readLoaderOption)
		default:
			return false
		}
	})
}

func (s *webpackSettings) readLoaderOption(key string, value any) (ok bool) {
	_, option, _ := strings.Cut(key, ".options.")
	switch option {
	case "configFile":
		s.Resolution.TSConfig, ok = value.(string)
		return ok
	case "compilerOptions":
		return s.readObject(key+".", value, s.readLoaderOption)
	default: // These are about type checks, and about the files that the compiler writes.
		return isSubset([]string{strings.TrimPrefix(option, "compilerOptions.")},
			"transpileOnly", "happyPackMode", "onlyCompileBundledFiles", "allowTsInNodeModules", "ignoreDiagnostics", "logLevel", "silent",
			"noEmit", "sourceMap", "declaration", "outDir", "module", "moduleResolution", "skipLibCheck")
	}
}

func (s *webpackSettings) readPlugin(key string, value any) bool {
	plugin, _ := value.(map[string]any)
	name, isPlugin := plugin[keyPlugin].(string)
	if !isPlugin {
		return false
	}
	if name != "DefinePlugin" {
		s.unknown = append(s.unknown, fmt.Sprintf("%s (%s)", key, name))
		return true
	}
	return s.readObject(key+".", plugin["definitions"], func(entry string, value any) bool {
		defined := strings.TrimPrefix(entry, key+".")
		code, _ := value.(string)
		// A variable's name need not be one that code could write after a dot.
		if variable, ok := strings.CutPrefix(defined, "process.env."); ok && !definedName().MatchString(variable) {
			defined = "process.env[" + string(entity.String(variable)) + "]"
		} else if !definedName().MatchString(defined) {
			return false
		}
		s.Define[defined] = code
		return json.Valid([]byte(code)) || definedName().MatchString(code) || definedValue().MatchString(code)
	})
}

// readExternal accepts the modules that are left to require under their own names.
func (s *webpackSettings) readExternal(key string, value any) bool {
	if name, ok := value.(string); ok {
		s.External = append(s.External, name)
		return true
	}
	return s.readObject(key+".", value, func(entry string, value any) bool {
		name := strings.TrimPrefix(entry, key+".")
		s.External = append(s.External, name)
		return value == true || value == name || value == "commonjs "+name || value == "commonjs2 "+name || value == "node-commonjs "+name
	})
}

// stringList reads a string, or a list of strings.
func stringList(value any) (list []string, ok bool) {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		text, isString := item.(string)
		if !isString {
			return nil, false
		}
		list = append(list, text)
	}
	return list, true
}

func isSubset(items []string, allowed ...string) bool {
	return !slices.ContainsFunc(items, func(item string) bool { return !slices.Contains(allowed, item) })
}

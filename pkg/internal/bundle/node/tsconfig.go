package node

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// maxExtended bounds how many files one tsconfig.json may build on, which also ends a cycle.
const maxExtended = 32

// Config is what a tsconfig.json says, together with the files that it extends.
type Config struct {
	// Packages names the files of installed packages that it extends. A resolver that does not enter
	// packages leaves their options out.
	Packages []string

	// options holds the compiler's options that change the JavaScript.
	options map[string]json.RawMessage
	// These are directories in the file system. The last has the file that applies, and extends the others.
	baseURL, pathsDir, top string
	paths                  map[string][]string
	extended               int
	err                    error
}

// JSON returns a tsconfig.json that has only the options that change the JavaScript.
func (c *Config) JSON() string {
	if len(c.options) == 0 {
		return "{}"
	}
	data, _ := json.Marshal(map[string]any{"compilerOptions": c.options}) // It was parsed from JSON.
	return string(data)
}

// Config returns the configuration that applies to a file.
func (r *Resolver) Config(file string) (*Config, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	config := r.configFor(path.Dir(file))
	return config, config.err
}

func (r *Resolver) configFor(dir string) *Config {
	config := r.configs[dir]
	if config != nil {
		return config
	}
	config = &Config{options: map[string]json.RawMessage{}}
	switch {
	case r.rules.TSConfig != "" && r.isFile(path.Join(dir, r.rules.TSConfig)):
		config.err = r.readConfig(config, dir, path.Join(dir, r.rules.TSConfig))
	case r.isFile(path.Join(dir, "tsconfig.json")):
		config.err = r.readConfig(config, dir, path.Join(dir, "tsconfig.json"))
	case r.isFile(path.Join(dir, "jsconfig.json")):
		config.err = r.readConfig(config, dir, path.Join(dir, "jsconfig.json"))
	case dir != r.boundary && dir != ".":
		config = r.configFor(path.Dir(dir))
	}
	r.configs[dir] = config
	return config
}

// readConfig adds a file to the configuration of the directory top.
func (r *Resolver) readConfig(config *Config, top, file string) error {
	text, err := r.ReadFile(file)
	if err != nil {
		return err
	}
	var fields struct {
		Extends         json.RawMessage
		CompilerOptions map[string]json.RawMessage
	}
	// A comment on the last line needs its line break.
	data, err := hujson.Standardize([]byte(cmp.Or(strings.TrimSpace(text), "{}") + "\n"))
	if err == nil {
		err = json.Unmarshal(data, &fields)
	}
	if err != nil {
		return fmt.Errorf("%s is not valid: %s", r.tree.Name(file), strings.TrimPrefix(err.Error(), "hujson: "))
	}
	for _, base := range stringsOf(fields.Extends) {
		if err := r.extend(config, top, file, base); err != nil {
			return err
		}
	}
	config.set(fields.CompilerOptions, top, path.Dir(file))
	return nil
}

// set applies the options of a file in dir.
func (c *Config) set(options map[string]json.RawMessage, top, dir string) {
	for _, name := range []string{
		"alwaysStrict", "experimentalDecorators", "emitDecoratorMetadata", "importsNotUsedAsValues", "jsx", "jsxFactory", "jsxFragmentFactory",
		"jsxImportSource", "preserveValueImports", "strict", "target", "useDefineForClassFields", "verbatimModuleSyntax",
	} {
		if value, ok := options[name]; ok {
			c.options[name] = value
		}
	}
	for _, written := range stringsOf(options["baseUrl"]) {
		c.baseURL = path.Join(configPath(top, dir, written))
	}
	var paths map[string][]string
	if json.Unmarshal(options["paths"], &paths) == nil {
		c.paths = paths
		c.pathsDir = dir
		c.top = top
	}
}

// configPath returns the directory that a path in a tsconfig.json starts from, and the rest of it.
func configPath(top, dir, written string) (from, rest string) {
	if rest, ok := strings.CutPrefix(written, "${configDir}"); ok {
		return top, "." + rest
	}
	return dir, written
}

func (r *Resolver) extend(config *Config, top, file, base string) error {
	config.extended++
	if config.extended > maxExtended {
		return fmt.Errorf("%s extends more than %d files, or itself", r.tree.Name(file), maxExtended)
	}
	dir := path.Dir(file)
	written := base
	if !IsRelative(base) {
		var name string
		name, written = SplitPackage(base)
		dir = r.findPackage(dir, name)
	}
	if dir == "" || IsInstalled(path.Join(dir, written)) {
		config.Packages = append(config.Packages, base)
		if !r.entersPackages {
			return nil
		}
	}
	if found := r.findConfig(dir, written, !IsRelative(base)); found != "" {
		return r.readConfig(config, top, found)
	}
	return fmt.Errorf("%s extends %q, which does not exist or is not installed", r.tree.Name(file), base)
}

// findConfig returns the file that a path in extends names, or "".
func (r *Resolver) findConfig(dir, written string, inPackage bool) string {
	if dir == "" {
		return ""
	}
	candidates := []string{written, written + ".json", written + "/tsconfig.json"}
	if m := r.manifestIn(dir); inPackage && m != nil && m.hasExports() {
		candidates = append(candidates, exportedTarget(m.exported(), written, r.rules.conditions(true)))
	}
	for _, candidate := range candidates {
		if file := path.Join(dir, candidate); r.isFile(file) {
			return r.stat(file).resolved
		}
	}
	return ""
}

// resolveAlias finds a specifier through the paths and the baseUrl of a tsconfig.json.
func (r *Resolver) resolveAlias(dir, specifier string) (Module, error) {
	config := r.configFor(dir)
	if config.err != nil {
		return Module{}, config.err
	}
	patterns := slices.Sorted(maps.Keys(config.paths))
	if best, wildcard := bestMatch(patterns, specifier); best >= 0 {
		for _, target := range config.paths[patterns[best]] {
			from, written := configPath(config.top, cmp.Or(config.baseURL, config.pathsDir), strings.Replace(target, "*", wildcard, 1))
			module, err := r.resolvePath(from, written)
			// Declarations have no code, and what is installed is found as a package.
			if !errors.Is(err, ErrNotFound) && !strings.HasSuffix(module.File, ".d.ts") && !IsInstalled(module.File) {
				return module, err
			}
		}
	}
	if config.baseURL == "" {
		return Module{}, ErrNotFound
	}
	return r.resolvePath(config.baseURL, specifier)
}

// stringsOf reads a string, or a list of strings.
func stringsOf(value json.RawMessage) []string {
	var list []string
	if json.Unmarshal(value, &list) == nil {
		return list
	}
	var one string
	if json.Unmarshal(value, &one) == nil {
		return []string{one}
	}
	return nil
}

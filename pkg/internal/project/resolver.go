package project

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

const defaultEnvFile = ".env"

var (
	nonAlphanumeric = regexp.MustCompile(`[^A-Za-z0-9]`)
	wordBoundary    = regexp.MustCompile(`([a-z0-9])([A-Z])`)
)

// resolver resolves references to Secrets and ConfigMaps without a cluster, from documents among the
// inputs, from variables and from env files. It reports an error in one of those only when a reference
// needs it, since the file may belong to another program.
type resolver struct {
	// Of the options, Resolver is the cluster, and EnvFile is the file that the user named in place of .env.
	options Options
	reader  *manifest.Reader
	// directories lists where to look for env files, in order.
	directories []string
	// readsNoManifests says that the run has no inputs among which a document could be.
	readsNoManifests bool

	mu       sync.Mutex
	stores   map[storeID][]resource.SecretOrConfigMap
	envFiles map[envFileID]*manifest.EnvFile // a file that does not exist is nil
	// syntaxes has each syntax in which the project's formats read the env file that the user named.
	syntaxes map[resource.EnvSyntax]bool
	reported map[storeID]bool
	// places says where each variable was found.
	places map[string]string
	diags  diag.List
}

type storeID struct{ kind, name string }

type envFileID struct {
	path   string
	syntax resource.EnvSyntax
}

func newResolver(o Options, reader *manifest.Reader, directory string) *resolver {
	r := &resolver{
		options:  o,
		reader:   reader,
		stores:   map[storeID][]resource.SecretOrConfigMap{},
		envFiles: map[envFileID]*manifest.EnvFile{},
		syntaxes: map[resource.EnvSyntax]bool{},
		reported: map[storeID]bool{},
		places:   map[string]string{},
	}
	if directory != "" {
		r.directories = append(r.directories, directory)
	}
	if !o.SkipWorkDirEnvFile {
		r.directories = append(r.directories, path.Clean(o.WorkDir))
	}
	return r
}

// allDiagnostics returns the errors in the documents and env files that were needed. An env file that
// the user named must be valid even if nothing needed it, unless the mode needs no secrets at all.
func (r *resolver) allDiagnostics() diag.List {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.hasNamedEnvFile() || r.options.Mode == convert.NamesOnly {
		return r.diags
	}
	if len(r.syntaxes) == 0 {
		r.syntaxes[resource.NativeEnv] = true
	}
	diags := slices.Clone(r.diags)
	for syntax := range r.syntaxes {
		diags = append(diags, r.sharedEnvFile(syntax).Diagnostics...)
	}
	return diags
}

func (r *resolver) addStores(stores []resource.SecretOrConfigMap) {
	for _, store := range stores {
		id := storeID{store.Kind, store.Name}
		r.stores[id] = append(r.stores[id], store)
	}
}

// Resolve implements convert.Resolver.
func (r *resolver) Resolve(ctx context.Context, ref convert.Reference) (convert.Data, error) {
	// The cluster also replaces a document that cannot be read, such as a Secret that is encrypted in
	// the repository and that Flux decrypts.
	documents := r.stores[storeID{ref.Kind, ref.Name}]
	if r.options.Resolver != nil && (len(documents) == 0 || len(documents[0].Diagnostics) > 0) {
		return r.options.Resolver.Resolve(ctx, ref)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case len(documents) > 0:
		return r.fromDocument(ref, documents[0], documents[1:])
	case ref.Key != "":
		return r.fromVariable(ref)
	default:
		return r.fromEnvFile(ref)
	}
}

// fromDocument returns the values of a document among the inputs. The repeats are further documents of
// the same name.
func (r *resolver) fromDocument(
	ref convert.Reference, store resource.SecretOrConfigMap, repeats []resource.SecretOrConfigMap,
) (convert.Data, error) {
	id := storeID{ref.Kind, ref.Name}
	if r.options.KeepSecrets && store.Diagnostics.Has(diag.Encrypted) {
		return convert.Data{}, diag.Advise(convert.NotFoundf("%s at %s is encrypted", ref, store.Position), "decrypt it")
	}
	if len(store.Diagnostics) > 0 || len(repeats) > 0 {
		if !r.reported[id] {
			r.reported[id] = true
			r.diags = append(r.diags, store.Diagnostics...)
			for _, repeat := range repeats {
				r.diags.Errorf(diag.Duplicate, repeat.Position, "%s is also declared at %s", ref, store.Position).
					Advisef("remove one, or name only the files to read")
			}
		}
		return convert.Data{}, convert.ErrReported
	}
	if len(store.Data) == 0 {
		return convert.Data{}, diag.Advise(convert.NotFoundf("%s at %s is empty", ref, store.Position),
			"add its values")
	}
	if value, ok := store.Data[ref.Key]; ok && len(value) == 0 {
		return convert.Data{}, diag.Advise(convert.NotFoundf("the key %q of %s at %s is empty", ref.Key, ref, store.Position),
			"give it a value")
	}
	return convert.Data{Values: store.Data, Place: fmt.Sprintf("%s at %s", ref, store.Position)}, nil
}

// fromVariable finds one key in the environment or in env files. The first place that sets it decides,
// even if it is empty there, because a secret that CI failed to inject must not fall back to a
// developer's own.
func (r *resolver) fromVariable(ref convert.Reference) (convert.Data, error) {
	names := variableNames(ref)
	value, place := r.lookUpEnvironment(names)
	var err error
	if place == "" {
		value, place, err = lookUp(r.sharedEnvFile(resource.NativeEnv), names...)
	}
	if place == "" && err == nil && !r.options.SkipDefaultEnvFile {
		value, place, err = lookUp(r.envFile(ownEnvFile(ref), resource.NativeEnv), ref.Key)
	}
	switch {
	case err != nil:
		return convert.Data{}, err
	case place == "":
		return convert.Data{}, diag.Advise(convert.NotFoundf("the key %q of %s is not set", ref.Key, ref), "%s", r.howToSet(ref, names[0]))
	case value == "":
		return convert.Data{}, diag.Advise(convert.NotFoundf("the key %q of %s comes from %s, which is empty", ref.Key, ref, place),
			"give it a value")
	}
	return convert.Data{Values: map[string][]byte{ref.Key: []byte(value)}, Secret: true, Place: place}, nil
}

// howToSet lists the ways in which this run can be given one key.
func (r *resolver) howToSet(ref convert.Reference, variable string) string {
	var ways []string
	if !r.readsNoManifests {
		ways = append(ways, fmt.Sprintf("add the %s to the inputs", ref.Kind))
	}
	ways = append(ways, fmt.Sprintf("set %s in %s", variable, r.variablePlaces()))
	if !r.options.SkipDefaultEnvFile {
		ways = append(ways, fmt.Sprintf("set %s in %s", ref.Key, ownEnvFile(ref)))
	}
	if last := len(ways) - 1; last > 0 {
		ways[last] = "or " + ways[last]
	}
	return strings.Join(ways, ", ")
}

// lookUpEnvironment returns the value of the first of the variables that is set, and a description of
// where it was found. The description is empty if none is set.
func (r *resolver) lookUpEnvironment(names []string) (value, place string) {
	if r.options.Environment == nil {
		return "", ""
	}
	for _, name := range names {
		if value, ok := r.options.Environment(name); ok && isVisible(name) {
			return value, "the variable " + name
		}
	}
	return "", ""
}

// isVisible reports whether a project may use a variable. It could send one of aio's tokens to any server.
func isVisible(name string) bool { return !entity.IsAioTokenVariable(name) }

// lookUp is lookUpEnvironment for an env file, which may be nil.
func lookUp(file *manifest.EnvFile, names ...string) (value, place string, err error) {
	if file == nil {
		return "", "", nil
	}
	if file.Diagnostics.HasErrors() {
		return "", "", convert.ErrReported
	}
	for _, name := range names {
		if variable, ok := file.Variables[name]; ok && isVisible(name) {
			return variable.Value, fmt.Sprintf("%s at %s", name, file.At(variable.Line)), nil
		}
	}
	return "", "", nil
}

func (r *resolver) variablePlaces() string {
	places := defaultEnvFile
	if file := r.sharedEnvFile(resource.NativeEnv); file != nil {
		places = file.Name
	} else if r.options.SkipDefaultEnvFile {
		places = "an env file"
	}
	if r.options.Environment != nil {
		places = "the environment or " + places
	}
	return places
}

// fromEnvFile returns all the values of a Secret or a ConfigMap, from the file .env.NAME.
func (r *resolver) fromEnvFile(ref convert.Reference) (convert.Data, error) {
	file := r.envFile(ownEnvFile(ref), resource.NativeEnv)
	switch {
	case file == nil:
		return convert.Data{}, diag.Advise(convert.NotFoundf("%s is not found", ref),
			"add it to the inputs, put its values in the file %s, or set key to read one variable", ownEnvFile(ref))
	case len(file.Diagnostics) > 0:
		return convert.Data{}, convert.ErrReported
	case len(file.Variables) == 0:
		return convert.Data{}, diag.Advise(convert.NotFoundf("%s comes from %s, which is empty", ref, file.Name),
			"add its values")
	}
	data := convert.Data{Values: map[string][]byte{}, Secret: true, Place: "the file " + file.Name}
	var err error
	for name, variable := range file.Variables {
		data.Values[name] = []byte(variable.Value)
		if variable.Value == "" {
			// The message does not quote the name, because a stray line of a secret in base64 also
			// ends in "=".
			r.diags.Errorf(diag.MissingField, file.At(variable.Line), "the variable is empty").
				Advisef("give it a value, or remove the line")
			err = convert.ErrReported
		}
	}
	return data, err
}

func (r *resolver) hasNamedEnvFile() bool { return r.options.EnvFile != "" || r.options.EnvText != nil }

func (r *resolver) readsDefaultEnvFile() bool {
	return !r.hasNamedEnvFile() && !r.options.SkipDefaultEnvFile
}

// sharedEnvFile returns the env file that the user named, else .env, else nil.
func (r *resolver) sharedEnvFile(syntax resource.EnvSyntax) *manifest.EnvFile {
	if r.readsDefaultEnvFile() {
		return r.envFile(defaultEnvFile, syntax)
	}
	r.syntaxes[syntax] = true
	id := envFileID{r.options.EnvFile, syntax}
	switch text := r.options.EnvText; {
	case r.envFiles[id] != nil:
	case text != nil:
		r.envFiles[id] = manifest.ParseEnvFile(text.Name, text.Data, syntax)
	case id.path != "":
		r.envFiles[id] = r.reader.ReadEnvFileAs(id.path, syntax)
	}
	return r.envFiles[id]
}

// envFile returns the file with the given name from the first directory that has one, or nil.
func (r *resolver) envFile(name string, syntax resource.EnvSyntax) *manifest.EnvFile {
	for _, directory := range r.directories {
		if file := r.envFileAt(path.Join(directory, name), syntax); file != nil {
			return file
		}
	}
	return nil
}

// envFileAt reads a file once, and returns nil if it does not exist. A directory, such as a Python
// environment called .env, is skipped. A dangling link is an error, since otherwise defaults would
// silently apply.
func (r *resolver) envFileAt(name string, syntax resource.EnvSyntax) *manifest.EnvFile {
	id := envFileID{name, syntax}
	if file, ok := r.envFiles[id]; ok {
		return file
	}
	r.envFiles[id] = nil
	if _, err := fs.Lstat(r.options.FS, name); err != nil {
		return nil
	}
	if info, err := fs.Stat(r.options.FS, name); err == nil && info.IsDir() {
		return nil
	}
	file := r.reader.ReadEnvFileAs(name, syntax)
	r.envFiles[id] = file
	r.diags = append(r.diags, file.Diagnostics...)
	return file
}

func ownEnvFile(ref convert.Reference) string { return defaultEnvFile + "." + ref.Name }

// variableNames returns the variables that may hold a key, which are NAME_KEY in upper snake case.
// People split camel case both ways, so apiKey gives API_KEY and then APIKEY.
func variableNames(ref convert.Reference) []string {
	joined := nonAlphanumeric.ReplaceAllString(ref.Name+"_"+ref.Key, "_")
	return slices.Compact([]string{strings.ToUpper(wordBoundary.ReplaceAllString(joined, "${1}_${2}")), strings.ToUpper(joined)})
}

// Package scaffold writes the files of a new project.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
)

const (
	manifestFile = "wskctl.yaml"
	configFile   = "wskctl.config.yaml"
	ignoreFile   = ".gitignore"
	ignoreRules  = "# Secrets\n.env\n.env.*\n"
)

//go:embed templates
var templates embed.FS

var (
	notInSlug = lazyregexp.New(`[^a-z0-9]+`)
	// ignoresEnv matches the usual ways for a .gitignore to cover .env.
	ignoresEnv = lazyregexp.New(`(?m)^(/|\*\*/)?(\*?\.env\*?|\.\*)\s*$`)
)

// Runtimes lists the runtimes that have a template, the default first.
func Runtimes() []string { return []string{"nodejs", "typescript", "python", "go", "php", "ruby"} }

var extensions = map[string]string{"nodejs": ".js", "typescript": ".ts", "python": ".py", "go": ".go", "php": ".php", "ruby": ".rb"}

// Project is a project to start.
type Project struct {
	// Name must pass CheckName, and Runtime be one of Runtimes.
	Name, Runtime string
}

// RunsInSandbox reports whether the sandbox can run the project's function.
func (p Project) RunsInSandbox() bool {
	return slices.Contains([]string{"nodejs", "typescript", "python"}, p.Runtime)
}

// Result is what Write did.
type Result struct {
	// Files are the paths of the new files.
	Files []string
	Notes diag.List
}

// Slug makes a name that suits a label, a Kubernetes resource and an OpenWhisk
// package. It is empty if text has no ASCII letter or digit.
func Slug(text string) string {
	slug := strings.Trim(notInSlug().ReplaceAllString(strings.ToLower(text), "-"), "-")
	return strings.TrimRight(slug[:min(len(slug), content.LabelValueMaxLength)], "-")
}

// CheckName says why a project cannot have a name, if it cannot.
func CheckName(name string) error {
	if name == "" || len(content.IsLabelValue(name)) > 0 {
		return fmt.Errorf("%q cannot be a label's value; "+
			"use up to %d ASCII letters, digits and -_. with a letter or digit at each end", name, content.LabelValueMaxLength)
	}
	return nil
}

// file is a file to write.
type file struct{ path, text string }

// Write puts the project in directory, which need not exist. It overwrites
// nothing, and writes either every file or none.
func (p Project) Write(directory string) (Result, error) {
	files, err := p.files(directory)
	if err != nil {
		return Result{}, err
	}
	if err := refuseExisting(files); err != nil {
		return Result{}, err
	}
	var result Result
	ignore := filepath.Join(directory, ignoreFile)
	if !exists(ignore) {
		files = append(files, file{ignore, ignoreRules})
	} else if rules, err := os.ReadFile(ignore); err != nil || !ignoresEnv().Match(rules) {
		result.Notes.Notef(diag.Ignored, diag.Position{File: ignore}, "this file is left as it is, and does not name .env").
			Advisef("add .env and .env.* to keep secrets out of git")
	}
	for _, f := range files {
		if err := f.create(); err != nil {
			return Result{}, errors.Join(fmt.Errorf("writing the project: %w", err), remove(result.Files))
		}
		result.Files = append(result.Files, f.path)
	}
	return result, nil
}

func (p Project) files(directory string) ([]file, error) {
	source := "hello" + extensions[p.Runtime]
	code, codeErr := templates.ReadFile("templates/" + source + ".txt")
	manifest, manifestErr := templates.ReadFile("templates/" + manifestFile + ".txt")
	config, configErr := templates.ReadFile("templates/" + configFile + ".txt")
	if err := errors.Join(codeErr, manifestErr, configErr); err != nil {
		return nil, fmt.Errorf("finding the template for %s: %w", p.Runtime, err)
	}
	pkg := Slug(p.Name)
	if pkg == "default" {
		pkg = "default-project" // OpenWhisk reserves the name "default".
	}
	fill := strings.NewReplacer("$PROJECT", scalar(p.Name), "$PACKAGE", scalar(pkg), "$SOURCE", source)
	return []file{
		{filepath.Join(directory, manifestFile), fill.Replace(string(manifest))},
		{filepath.Join(directory, configFile), string(config)},
		{filepath.Join(directory, "src", source), string(code)},
	}, nil
}

// scalar quotes a name such as 2024 or no, which YAML would not take for a string.
func scalar(name string) string {
	text, _ := yaml.Marshal(name) // Encoding a string cannot fail.
	return strings.TrimSpace(string(text))
}

func refuseExisting(files []file) error {
	var errs []error
	for _, f := range files {
		if exists(f.path) {
			errs = append(errs, fmt.Errorf("%s exists already, so nothing was written; move it, or name another directory", f.path))
		}
	}
	return errors.Join(errs...)
}

// exists reports whether there is anything at the path, even a broken link.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (f file) create() error {
	if err := os.MkdirAll(filepath.Dir(f.path), fs.ModePerm); err != nil {
		return err
	}
	out, err := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = out.WriteString(f.text)
	if err := errors.Join(err, out.Close()); err != nil {
		return errors.Join(err, os.Remove(f.path))
	}
	return nil
}

func remove(paths []string) error {
	var errs []error
	for _, path := range slices.Backward(paths) {
		errs = append(errs, os.Remove(path))
	}
	return errors.Join(errs...)
}

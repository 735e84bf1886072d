// Package generate writes projects of any size.
package generate

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Project counts the entities to declare: packages p0, p1…, functions f0…,
// triggers t0… and rules r0…. Functions are dealt out to the packages, if there
// are any, and rules to the triggers and the functions.
type Project struct {
	Packages, Functions, Triggers, Rules int
}

// Write puts generated.yaml in folder, and each function's code in src/NAME.js.
func (p Project) Write(folder string) error {
	if err := os.MkdirAll(filepath.Join(folder, "src"), 0o755); err != nil {
		return err
	}
	for i := range p.Functions {
		code := fmt.Sprintf("function main() {\n  return { number: %d };\n}\n", i)
		if err := os.WriteFile(filepath.Join(folder, "src", fmt.Sprintf("f%d.js", i)), []byte(code), 0o644); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(folder, "generated.yaml"), []byte(p.manifest()), 0o644)
}

func (p Project) manifest() string {
	var text strings.Builder
	declare := func(kind, prefix string, i int, spec string) {
		fmt.Fprintf(&text, "---\napiVersion: wskctl.dev/v1alpha1\nkind: %s\nmetadata: {name: %s%d}\nspec: {%s}\n", kind, prefix, i, spec)
	}
	for i := range p.Packages {
		declare("Package", "p", i, fmt.Sprintf("parameters: {shard: %d}", i))
	}
	for i := range p.Functions {
		spec := fmt.Sprintf("code: {path: src/f%d.js}", i)
		if p.Packages > 0 {
			spec += fmt.Sprintf(", package: p%d", i%p.Packages)
		}
		declare("Function", "f", i, spec)
	}
	for i := range p.Triggers {
		declare("Trigger", "t", i, fmt.Sprintf("parameters: {source: %d}", i))
	}
	for i := range p.Rules {
		declare("Rule", "r", i, fmt.Sprintf("trigger: t%d, function: %s", i%p.Triggers, p.function(i%p.Functions)))
	}
	return text.String()
}

func (p Project) function(i int) string {
	if p.Packages == 0 {
		return fmt.Sprintf("f%d", i)
	}
	return fmt.Sprintf("p%d/f%d", i%p.Packages, i)
}

package config

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/environment"
	"github.com/wskctl/wskctl/pkg/internal/manifest/aio"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
)

// Workspace is what aio's settings say about a target. The zero Workspace is that of any other project.
type Workspace struct {
	// SignIn says whether writes use aio's token or the key, and why.
	SignIn diag.List

	name, namespace setting
	// ownsKey says that the target's key is from aio's settings.
	ownsKey bool
}

func (s *aioSettings) workspace(target openwhisk.Target, selected *environment.Selection, root string) Workspace {
	key, keyLayer := s.all.Find(aioKey)
	name, nameLayer := s.all.Find(aioWorkspace)
	w := Workspace{namespace: fromAio(s.all.Get(aioNamespace)), ownsKey: key.Value != "" && key.Source == target.KeySource}
	// aio app use writes .aio and .env together, so an environment with another env file is in another workspace.
	_, namespaceLayer := s.all.Find(aioNamespace)
	hasOtherEnvFile := selected.Name != "" && filepath.Clean(selected.EnvFile) != filepath.Join(root, aio.EnvFile) &&
		(keyLayer == &s.envFile || namespaceLayer == &s.envFile)
	if !hasOtherEnvFile || nameLayer == &s.envFile || nameLayer == &s.variables {
		w.name = fromAio(name)
	}
	return w
}

// Name returns the workspace's name and its source, if the namespace is the workspace's.
func (w Workspace) Name(namespace string) (name, source string) {
	if !w.ownsKey && w.namespace.value != namespace {
		return "", ""
	}
	return w.name.value, w.name.source
}

// IsProduction reports whether a namespace is that of the workspace Production, which every App Builder project has.
func (w Workspace) IsProduction(namespace string) bool {
	name, _ := w.Name(namespace)
	return strings.EqualFold(name, "Production")
}

// CheckUnprotected returns an error for the namespace of a Production workspace. It is for a write that nobody has confirmed.
func (w Workspace) CheckUnprotected(namespace string) error {
	var diags diag.List
	if w.IsProduction(namespace) {
		diags.Errorf(diag.Protected, diag.Position{}, "the workspace %s (%s) is protected, so nothing was written", w.name.value, w.name.source).
			Offer("confirm the change", diag.OptionConfirm)
	}
	return diags.Err()
}

// CheckNamespace returns an error if aio's key does not belong to the namespace that its settings name.
func (w Workspace) CheckNamespace(actual, keySource string) error {
	if !w.ownsKey || w.namespace.value == "" || w.namespace.value == "_" || w.namespace.value == actual {
		return nil
	}
	// The name is not quoted, as it may be a key on the wrong line.
	mismatch := fmt.Errorf("the key from %s belongs to the namespace %s, but %s names another", keySource, actual, w.namespace.source)
	return diag.Wrap(mismatch, diag.WrongTarget, diag.Alternative{Text: "correct one of them, or run aio app use"})
}

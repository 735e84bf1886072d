// Package access decides what the caller may use: everything in its own
// namespace, and elsewhere the shared packages and their actions.
package access

import (
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/sandbox/internal/model"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/refusal"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/store"
)

// Own refuses anything outside the caller's namespace.
func Own(name model.Name) error {
	if name.Root() != model.Namespace {
		return refusal.Forbidden(name.String())
	}
	return nil
}

// Package checks that a package may be read, following bindings. Why another
// namespace's package cannot be, whether missing or private, is not revealed.
func Package(db *store.Store, name model.Name) error {
	chain, err := db.Chain(name)
	unread := name
	for _, pkg := range chain {
		if pkg.Namespace != model.Namespace && (!pkg.Publish || pkg.IsBinding()) {
			return refusal.Forbidden(name.String())
		}
		unread, _ = pkg.Binding.Target()
	}
	if err != nil && unread.Root() != model.Namespace {
		return refusal.Forbidden(name.String())
	}
	return err
}

// Use checks that the given actions and triggers may be read and invoked.
// The first package that refuses decides; otherwise all refused names are listed.
func Use(db *store.Store, names ...model.Name) error {
	var foreign []string
	for _, name := range names {
		if pkg, packaged := name.Package(); packaged {
			if err := Package(db, model.Name{Path: name.Root(), Name: pkg.Name}); err != nil {
				return err
			}
		} else if Own(name) != nil {
			foreign = append(foreign, name.String())
		}
	}
	if len(foreign) > 0 {
		slices.Sort(foreign)
		return refusal.Forbidden(strings.Join(slices.Compact(foreign), ", "))
	}
	return nil
}

// Components is Use for the components of a sequence.
func Components(db *store.Store, components []model.Component) error {
	names := make([]model.Name, len(components))
	for i, component := range components {
		names[i] = model.Name(component)
	}
	return Use(db, names...)
}

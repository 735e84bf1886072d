package appbuilder

import (
	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
)

// readCode says how an action's code is made from its files.
func (l *loader) readCode(a *action) {
	a.Locate(kit.Code, a.entryAt)
	a.Spec.Code = &v1alpha1.Code{Path: tree.Rel(l.root, a.entry)}
}

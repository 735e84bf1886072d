package target

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/config"
	"github.com/wskctl/wskctl/pkg/internal/environment"
)

// appBuilderRoot returns the directory of the command's project, and whether that is an App Builder project.
func (f *Flags) appBuilderRoot(ctx context.Context) (root string, ok bool) {
	if f.Wskdeploy {
		return "", false
	}
	if len(f.Environment.Paths) > 0 {
		root = f.Environment.Paths[0]
	} else {
		// A command without a project must reach the same server as a deploy. A broken file is the deploy's to report.
		file, _ := environment.Find(".", "")
		root = cmp.Or(file.Defaults.Path, ".")
	}
	if info, err := os.Stat(root); err == nil && !info.IsDir() {
		root = filepath.Dir(root)
	}
	return root, config.IsAppBuilderProject(ctx, root)
}

// NoteSignIn says, once, whether an App Builder project's writes use aio's token or the key.
func (f *Flags) NoteSignIn(c *console.Console) {
	c.Errs.Diagnostics(f.Workspace.SignIn)
	f.Workspace.SignIn = nil
}

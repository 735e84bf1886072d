package input

import (
	"context"
	"fmt"
	"io/fs"
	"net/url"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/bundle"
	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/source"
)

// notifier wraps the downloads, builds and git lookups of a load, so that the user hears of the slow ones.
type notifier struct {
	inner project.Options
	waits *console.WaitNotifier
}

func (n notifier) Fetch(ctx context.Context, request source.Request) (*source.File, error) {
	end := n.waits.Begin("the download of " + redactURL(request.URL))
	defer end()
	return n.inner.Fetcher.Fetch(ctx, request)
}

func (n notifier) Run(ctx context.Context, dir, command string) (string, error) {
	firstLine, _, _ := strings.Cut(strings.TrimSpace(command), "\n")
	end := n.waits.Begin(fmt.Sprintf("the build %q in /%s", firstLine, dir))
	defer end()
	return n.inner.Builder.Run(ctx, dir, command)
}

func (n notifier) RunHook(ctx context.Context, hook resource.Hook, variables map[string]string) (entity.JSON, string, error) {
	end := n.waits.Begin(hook.Name)
	defer end()
	return n.inner.HookRunner.RunHook(ctx, hook, variables)
}

func (n notifier) IsCaller(dir string) bool { return n.inner.HookRunner.IsCaller(dir) }

func (n notifier) InstallNode(ctx context.Context, lockFile string) (string, error) {
	end := n.waits.Begin("the packages of /" + lockFile)
	defer end()
	return n.inner.Installer.InstallNode(ctx, lockFile)
}

func (n notifier) InstallPython(ctx context.Context, request bundle.PythonRequest) (fs.FS, string, error) {
	end := n.waits.Begin("the packages of /" + request.File)
	defer end()
	return n.inner.Installer.InstallPython(ctx, request)
}

func (n notifier) Locate(ctx context.Context, address, version string) (string, int64, error) {
	end := n.waits.Begin("the git repository " + redactURL(address))
	defer end()
	return n.inner.Locate(ctx, address, version)
}

// bundleProgress counts the bundles on a terminal, in a line that it removes again.
func bundleProgress(c *console.Console) bundle.Progress {
	return func(made, wanted int) func() {
		end := c.Waits.Begin(fmt.Sprintf("%d of %d bundles", wanted-made, wanted))
		if !c.Errs.Terminal || wanted == 1 {
			return end
		}
		// With the cursor at its start, whatever is printed meanwhile takes the line's place.
		fmt.Fprintf(c.Errs.Out, "  bundled %d of %d\r", made, wanted)
		return func() {
			fmt.Fprint(c.Errs.Out, "\x1b[K")
			end()
		}
	}
}

// redactURL leaves out a URL's credentials and query, which may be secret.
func redactURL(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return "(an address that is no URL)"
	}
	return parsed.Scheme + "://" + parsed.Host + parsed.EscapedPath()
}

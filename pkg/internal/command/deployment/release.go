package deployment

import (
	"context"
	"fmt"
	"os"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/wskctl/wskctl/pkg/internal/config"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/provenance"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// maxMessage is the most characters in --message. The server sends every message with each listing.
const maxMessage = 500

// RegisterRelease adds the flags that say how a deploy is recorded, and what becomes of one that fails.
func (r *Runner) RegisterRelease(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVar(&r.release.History, "history", 0, "record the deploy as a release, and keep the last `N`; 0 records none")
	r.RegisterMessage(cmd)
	flags.BoolVar(&r.release.RollbackOnFailure, "rollback-on-failure", false, "restore what was live if a write, a check or verify fails")
}

// RegisterMessage adds the flag --message.
func (r *Runner) RegisterMessage(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&r.release.Message, "message", "m", "", "describe the release with this `TEXT`")
}

func (r *Runner) checkReleaseFlags() error {
	switch {
	case r.release.History < 0 || r.release.History > engine.MaxHistory:
		return fmt.Errorf("--history is %d; choose a number from 0 to %d", r.release.History, engine.MaxHistory)
	case r.lockTimeout < 0:
		return fmt.Errorf("--lock-timeout is %s; give a duration such as 90s, or 0 not to wait", r.lockTimeout)
	case utf8.RuneCountInString(r.release.Message) > maxMessage:
		return fmt.Errorf("--message is longer than %d characters; shorten it", maxMessage)
	default:
		return nil
	}
}

// ReleaseOptions says how to record a run, and who started it.
func (r *Runner) ReleaseOptions() engine.ReleaseOptions {
	options := r.release
	if !r.gave("history") {
		options.History = r.Environment.History
	}
	options.Unrecorded = options.History == 0 && (r.gave("history") || r.Environment.Source("history") != "")
	options.Complete = func(ctx context.Context, info *release.Info) { info.Author = r.checkout().Author(ctx) }
	return options
}

// deployReleaseOptions is ReleaseOptions for a deploy from the project's directory.
func (r *Runner) deployReleaseOptions() engine.ReleaseOptions {
	options := r.ReleaseOptions()
	if !r.gave("rollback-on-failure") {
		options.RollbackOnFailure = r.Environment.RollbackOnFailure
	}
	options.Complete = func(ctx context.Context, info *release.Info) {
		info.Author = r.checkout().Author(ctx)
		info.Dirty = info.Commit != "" && r.IsDirty(ctx)
	}
	return options
}

// Commit returns the commit that the project's files are from, or an empty string.
func (r *Runner) Commit(ctx context.Context) string {
	// Manifests on stdin may come from anywhere.
	if r.Target.OwnSandbox != nil || len(r.Environment.Paths) == 0 {
		return ""
	}
	return r.checkout().Commit(ctx)
}

// IsDirty reports whether the repository of the project differs from its commit.
func (r *Runner) IsDirty(ctx context.Context) bool { return r.checkout().IsDirty(ctx) }

func (r *Runner) checkout() provenance.Checkout {
	directory, _ := config.ProjectDirectory(r.Environment.Paths) // The load reports a path that cannot be followed.
	return provenance.Checkout{Dir: directory, Environ: os.Environ()}
}

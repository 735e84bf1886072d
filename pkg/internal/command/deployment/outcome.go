package deployment

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/release"
	"github.com/wskctl/wskctl/pkg/internal/view"
)

// shellWord matches the texts that a shell takes as they are.
var shellWord = lazyregexp.New(`^[\w@%+=:,./-]+$`)

// showOutcome prints how the run was rolled back and recorded, and how to go back from a failure.
func (a *application) showOutcome(outcome engine.Outcome) {
	report := a.out.Report
	if outcome.Rollback != nil {
		a.showRollback(outcome.Rollback)
	}
	var warnings diag.List
	for _, warning := range outcome.Warnings {
		warnings.Warnf(diag.History, diag.Position{}, "%s", warning)
	}
	_ = a.out.Check(warnings) // None of them is an error.
	if outcome.Release == nil {
		return
	}
	report.Release = new(view.NewRelease(*outcome.Release))
	a.out.Text.Recorded(report.Release)

	releases := a.plan.Releases()
	lastGood := slices.IndexFunc(releases, func(kept release.Release) bool { return kept.Result == release.Deployed })
	if outcome.Release.Result == release.Failed && outcome.Rollback == nil && report.Restores == nil && lastGood >= 0 {
		a.Notef("to go back to the last good release, run: %s", a.rollbackCommand(releases[lastGood].Number))
	}
}

func (a *application) showRollback(rollback *engine.Rollback) {
	report := a.out.Report
	report.SetRollback(rollback.Results, rollback.Err)
	shown := report.Rollback
	for _, unrestored := range rollback.Unrestored {
		state := unrestored.State
		shown.Unrestored = append(shown.Unrestored, view.Unrestored{Entity: unrestored.Entity, State: string(state), Meaning: describe(state)})
	}
	switch {
	case rollback.Err == nil:
	case rollback.LastGood != 0:
		shown.Command = a.rollbackCommand(rollback.LastGood)
	default:
		shown.Command = a.redeployCommand(rollback.Unrestored)
		shown.NeedsSources = true
	}
	a.out.Text.Rollback(shown, a.out.Errs)
	if a.out.Quiet && rollback.Err == nil {
		a.Notef("rolled back: everything is as it was before this run")
	}
}

func describe(state engine.LiveState) string {
	return map[engine.LiveState]string{
		engine.StateNew:     "is as the failed run wrote it",
		engine.StateMissing: "is missing",
		engine.StatePartial: "is half changed",
		engine.StateUnknown: "may be either version, as the server does not answer",
	}[state]
}

func (a *application) rollbackCommand(number int) string {
	command := a.command("rollback", strconv.Itoa(number))
	if dir := a.Environment.Dir(); a.Environment.Name != "" && dir != "." {
		// As rollback takes no PATH, it finds an environment only in the current directory.
		return "cd " + shellQuote(dir) + " && " + command
	}
	return command
}

// redeployCommand returns the deploy that undoes the run, given the sources from before it.
func (a *application) redeployCommand(unrestored []engine.Unrestored) string {
	words := slices.Concat([]string{"deploy"}, a.Target.Paths)
	if a.prefix != "" {
		words = append(words, "--prefix", a.prefix)
	}
	leavesNewEntity := slices.ContainsFunc(a.plan.Changes, func(change *plan.Change) bool {
		isLeft := func(left engine.Unrestored) bool { return left.Entity == change.Subject().String() }
		return change.Action == plan.Create && slices.ContainsFunc(unrestored, isLeft)
	})
	if leavesNewEntity {
		words = append(words, "--prune")
	}
	return a.command(words...)
}

// command returns a command line for this run's project and server. Credentials appear only as placeholders.
func (a *application) command(words ...string) string {
	words = append(words, "--name", strings.TrimPrefix(a.plan.Owner.Project, a.prefix))
	if a.Environment.Name != "" {
		words = append(words, "-e", a.Environment.Name)
	}
	for _, name := range []string{"apihost", "auth", "token", "config", "cacert", "cert", "key", "env-file", "insecure", "dev"} {
		if !a.gave(name) {
			continue
		}
		switch value := a.flags.Lookup(name).Value; {
		case name == "apihost":
			// The flag's own text may hold a password.
			words = append(words, "--apihost", a.plan.Host)
		case name == "auth":
			words = append(words, "--auth", "KEY")
		case name == "token":
			words = append(words, "--token", "TOKEN")
		case value.Type() != "bool":
			words = append(words, "--"+name, value.String())
		case value.String() == "true":
			words = append(words, "--"+name)
		}
	}
	for i, word := range words {
		words[i] = shellQuote(word)
	}
	return "wskctl " + strings.Join(words, " ")
}

func shellQuote(word string) string {
	if shellWord().MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

package e2e

import (
	"errors"
	"os/exec"
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/wskctl/wskctl/test/internal/server"
)

// command is a script command, as doc.go lists them.
type command func(ts *testscript.TestScript, args []string) error

func negatable(minArgs int, run command) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if len(args) < minArgs {
			ts.Fatalf("too few arguments; see doc.go")
		}
		err := run(ts, args)
		if negated && err == nil {
			ts.Fatalf("unexpected success")
		}
		// The only failure that ! accepts, so that a broken script or an unreachable
		// server cannot pass for a refusal.
		if !negated || !errors.Is(err, server.ErrRefused) {
			ts.Check(err)
		}
	}
}

func plain(minArgs int, run command) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command cannot be negated")
		}
		negatable(minArgs, run)(ts, false, args)
	}
}

// exits is stricter than !, which would take a panic for a refusal.
func exits(ts *testscript.TestScript, args []string) error {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	if err == nil && strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
	return err
}

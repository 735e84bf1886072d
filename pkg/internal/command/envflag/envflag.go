// Package envflag has the flag --env, which selects an environment of wskctl.config.yaml.
package envflag

import (
	"context"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wskctl/wskctl/pkg/internal/command/flagtype"
	"github.com/wskctl/wskctl/pkg/internal/environment"
)

const (
	flagName = "env"
	// Variable stands in for the flag.
	Variable = "WSKCTL_ENV"
)

// Flag is the flag --env of one command. The zero Flag selects no environment.
type Flag struct{ flag *pflag.Flag }

// Register adds the flag, unless the set has it already. Both the input and the server depend on it.
func Register(flags *pflag.FlagSet) Flag {
	if flags.Lookup(flagName) == nil {
		flags.StringP(flagName, "e", "", "the environment of this `NAME` in "+environment.FileName+" (default $"+Variable+")")
	}
	return Flag{flags.Lookup(flagName)}
}

// RegisterCompletion has the shell offer the names of the environments, if the command has the flag.
func RegisterCompletion(cmd *cobra.Command) {
	// This fails only for a command without the flag.
	_ = cmd.RegisterFlagCompletionFunc(flagName, flagtype.Completion(func(_ context.Context, args []string, _ string) []string {
		file, _ := environment.Find(append(args, ".")[0], "")
		return file.Names()
	}))
}

// Value returns the name of the environment and where it came from, or empty strings.
func (f Flag) Value() (name, source string) {
	switch {
	case f.flag == nil:
		return "", ""
	case f.flag.Changed:
		return f.flag.Value.String(), "--" + flagName
	case os.Getenv(Variable) != "":
		return os.Getenv(Variable), Variable
	default:
		return "", ""
	}
}

// Select is environment.Select for the flag's environment. Only the flag allows its commands to run.
// The variable may be left over from another project, and so is no consent to this one's.
func (f Flag) Select(options environment.Options) (*environment.Selection, error) {
	name, source := f.Value()
	options.Name = name
	options.Environ = os.Environ()
	options.Home, _ = os.UserHomeDir() // Without a home, ~ names no file.
	if source == Variable && options.Commands == environment.RunCommands {
		options.Commands = environment.RefuseCommands
	}
	return environment.Select(options)
}

package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// flagError points to the help. It does not quote what follows an unknown
// shorthand, which may be a key.
func flagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() != "" {
		err = fmt.Errorf("unknown flag: -%s", unknown.GetSpecifiedName())
	}
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}

// choice is a flag that takes one of a few words.
type choice struct {
	value   *string
	allowed []string
}

// addChoice takes the first of allowed for the default.
func addChoice(cmd *cobra.Command, value *string, name, shorthand, usage string, allowed ...string) {
	*value = allowed[0]
	cmd.Flags().VarP(choice{value, allowed}, name, shorthand, usage)
	// This fails only for an unknown flag.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("choose one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = value
	return nil
}

// prefix is a flag that can start an OpenWhisk name. It cannot be empty, or an
// unset variable would turn a preview's undeploy on the main deployment.
type prefix string

func (p *prefix) String() string { return string(*p) }
func (p *prefix) Type() string   { return "string" }

func (p *prefix) Set(value string) error {
	if value == "" {
		return errors.New("it is empty; give it a value, or leave it out")
	}
	*p = prefix(value)
	return entity.CheckSegment(value + "x")
}

// refuseEmpty catches an unset shell variable, which must not quietly stand for
// the default project or server.
func refuseEmpty(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.Changed && slices.Contains([]string{"", "[]"}, flag.Value.String()) {
			return fmt.Errorf("--%s is empty; give it a value, or leave it out", name)
		}
	}
	return nil
}

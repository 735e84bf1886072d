package target

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wskctl/wskctl/pkg/internal/command/flagtype"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/environment"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
)

// CompleteName completes a command's only argument with the names of these kinds on the server.
func (f *Flags) CompleteName(kinds ...entity.Kind) cobra.CompletionFunc {
	return flagtype.Completion(func(ctx context.Context, args []string, _ string) []string {
		if f.selectEnvironment(environment.Options{Commands: environment.SkipCommands}) != nil {
			return nil
		}
		target, err := f.find(ctx, nil, func(string, ...any) {})
		if err != nil || len(args) > 0 {
			return nil
		}
		client, err := openwhisk.New(target, openwhisk.Options{Attempts: 1, UserAgent: userAgent()})
		if err != nil {
			return nil
		}
		defer client.Close()
		return deployedNames(ctx, client, kinds)
	})
}

// SuggestName is diag.Suggest for the names of these kinds on the server.
func SuggestName(ctx context.Context, client *openwhisk.Client, name entity.Name, kinds ...entity.Kind) string {
	return diag.Suggest(name.String(), slices.Values(deployedNames(ctx, client, kinds)))
}

// deployedNames ignores errors, as the names are only hints.
func deployedNames(ctx context.Context, client *openwhisk.Client, kinds []entity.Kind) []string {
	var names []string
	for _, kind := range kinds {
		listed, _ := client.List(ctx, kind, 0)
		for _, live := range listed {
			// A shell may get these unquoted, so they must be valid names.
			if name, err := entity.ParseName(kind, live.Name.String()); err == nil && !live.IsHistory() {
				names = append(names, name.String())
			}
		}
	}
	return names
}

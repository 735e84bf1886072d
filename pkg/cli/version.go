package cli

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func newVersionCommand(console *console) *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print wskctl's version",
		Example: "  wskctl version",
		Args:    cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			console.out.Linef("wskctl %s (%s, %s/%s)", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	}
}

func userAgent() string { return "wskctl/" + version() }

// version is the one that Go stamps from the module or the git tag.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

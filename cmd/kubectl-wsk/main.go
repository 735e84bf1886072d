// Command kubectl-wsk is the kubectl plugin for the operator's resources.
package main

import (
	"context"
	"os"

	"github.com/wskctl/wskctl/pkg/plugin"
)

func main() {
	os.Exit(plugin.Run(context.Background(), os.Args, os.Stdout, os.Stderr))
}

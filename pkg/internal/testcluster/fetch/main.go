// Command fetch gets the programs that package testcluster runs, so that a
// slow first fetch does not count against a test's timeout.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/wskctl/wskctl/pkg/internal/testcluster/assets"
)

func main() {
	for _, program := range []string{assets.Etcd, assets.APIServer, assets.ControllerManager, assets.Kubectl, assets.Helm, assets.Promtool} {
		if _, err := assets.Find(context.Background(), program, os.Stderr); err != nil {
			fmt.Fprintln(os.Stderr, "error:", err)
			os.Exit(1)
		}
	}
}

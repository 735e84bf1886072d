// Command wskctl-operator keeps Apache OpenWhisk equal to the resources in a cluster.
package main

import (
	"context"
	"os"

	"github.com/wskctl/wskctl/cmd/internal/collector"
	"github.com/wskctl/wskctl/pkg/operator"
)

func main() {
	collector.Pace(48<<20, 50)
	os.Exit(operator.Run(context.Background(), os.Args, os.Stdout, os.Stderr))
}

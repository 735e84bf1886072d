// Command wskctl-operator keeps Apache OpenWhisk equal to the resources in a cluster.
package main

import (
	"context"
	"os"

	"github.com/wskctl/wskctl/pkg/operator"
)

func main() {
	os.Exit(operator.Run(context.Background(), os.Args, os.Stdout, os.Stderr))
}

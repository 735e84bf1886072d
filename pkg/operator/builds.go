package operator

import (
	"errors"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/wskctl/wskctl/pkg/internal/isolate"
	"github.com/wskctl/wskctl/pkg/internal/npm"
)

// minBuildMemory leaves a process room for more than its own start.
const minBuildMemory = 64 << 20

// buildOptions are the flags for the bundling of the Projects' code.
type buildOptions struct {
	registry, memory string
	processes        int
}

func (o *buildOptions) addFlags(flags *pflag.FlagSet) {
	defaults := isolate.DefaultLimits()
	flags.StringVar(&o.registry, "npm-registry", npm.PublicRegistry, "the `URL` that Projects get public npm packages from")
	flags.StringVar(&o.memory, "build-memory", resource.NewQuantity(defaults.Memory, resource.BinarySI).String(),
		"the most memory that a process which bundles code may take, as a `quantity`")
	flags.IntVar(&o.processes, "concurrent-builds", defaults.Processes, "how many such processes run at once; a namespace has at most one")
}

func (o *buildOptions) complete() (isolate.Options, error) {
	registry, err := npm.NewRegistry(o.registry, "")
	if err != nil {
		return isolate.Options{}, errors.New("--npm-registry must be a URL that starts with https:// or http://")
	}
	memory, err := resource.ParseQuantity(o.memory)
	if err != nil || memory.Value() < minBuildMemory {
		return isolate.Options{}, errors.New("--build-memory must be a quantity of at least 64Mi, such as 512Mi")
	}
	if o.processes < 1 {
		return isolate.Options{}, errors.New("--concurrent-builds must be at least 1")
	}
	limits := isolate.DefaultLimits()
	limits.Memory = memory.Value()
	limits.Processes = o.processes
	return isolate.Options{Limits: limits, Registry: registry}, nil
}

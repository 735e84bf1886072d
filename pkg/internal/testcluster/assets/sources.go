package assets

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	condaKubernetes = "1.34.3"
	condaEtcd       = "3.4.16"
)

// source is a way to get one or more programs.
type source struct {
	// name changes whenever the programs would.
	name string
	// install puts the programs in dir/bin.
	install func(ctx context.Context, dir string) error
}

func chooseSource(program string) (source, error) {
	switch {
	case program == Helm:
		return helmSource(), nil
	case program == Promtool:
		return promtoolSource(), nil
	case isInstalled("micromamba"):
		return condaForge("conda-"+condaKubernetes+"-"+condaEtcd,
			"kubernetes-server="+condaKubernetes, "kubernetes-client="+condaKubernetes, "etcd="+condaEtcd), nil
	default:
		return goModules()
	}
}

// condaForge takes seconds.
func condaForge(name string, packages ...string) source {
	install := func(ctx context.Context, dir string) error {
		args := []string{"create", "--yes", "--quiet", "--prefix", dir, "--override-channels", "--channel", "conda-forge"}
		return run(exec.CommandContext(ctx, "micromamba", append(args, packages...)...))
	}
	return source{name: name, install: install}
}

// goModules needs only Go, and takes minutes.
func goModules() (source, error) {
	root, err := RepositoryRoot()
	if err != nil {
		return source{}, err
	}
	module := filepath.Join(root, ".ci", "tools", "kubernetes")
	goMod, err := os.ReadFile(filepath.Join(module, "go.mod"))
	if err != nil {
		return source{}, fmt.Errorf("reading the control plane's module: %w", err)
	}
	version := regexp.MustCompile(`k8s\.io/kubernetes (v\S+)`).FindSubmatch(goMod)
	if version == nil {
		return source{}, fmt.Errorf("the module in %s does not require k8s.io/kubernetes", module)
	}
	sum := sha256.Sum256(goMod)
	return source{
		name:    fmt.Sprintf("go-%s-%x", version[1], sum[:4]),
		install: func(ctx context.Context, dir string) error { return build(ctx, module, string(version[1]), dir) },
	}, nil
}

func build(ctx context.Context, module, version, dir string) error {
	// Unstamped, the programs would call themselves v0.0.0.
	ldflags := strings.Join([]string{
		"-s -w",
		"-X k8s.io/component-base/version.gitVersion=" + version,
		"-X k8s.io/client-go/pkg/version.gitVersion=" + version,
	}, " ")
	for program, pkg := range map[string]string{
		Etcd:              "go.etcd.io/etcd/server/v3",
		APIServer:         "k8s.io/kubernetes/cmd/kube-apiserver",
		ControllerManager: "k8s.io/kubernetes/cmd/kube-controller-manager",
		Kubectl:           "k8s.io/kubernetes/cmd/kubectl",
	} {
		output := filepath.Join(dir, "bin", program)
		if err := run(exec.CommandContext(ctx, "go", "build", "-C", module, "-ldflags", ldflags, "-o", output, pkg)); err != nil {
			return err
		}
	}
	return nil
}

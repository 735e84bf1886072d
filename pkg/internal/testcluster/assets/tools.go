package assets

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
)

// helmVersion is that of both conda-forge's package and the Go module.
const helmVersion = "4.2.0"

// prometheusModule is Prometheus 3.5.0.
const prometheusModule = "v0.305.0"

func helmSource() source {
	if isInstalled("micromamba") {
		return condaForge("conda-helm-"+helmVersion, "kubernetes-helm="+helmVersion)
	}
	return goProgram(Helm, "helm.sh/helm/v4/cmd/helm", "v"+helmVersion)
}

// promtoolSource does not try conda-forge, whose Prometheus comes without promtool.
func promtoolSource() source {
	if isInstalled("apt-get") {
		return source{name: "debian-promtool", install: unpackPromtool}
	}
	return goProgram(Promtool, "github.com/prometheus/prometheus/cmd/promtool", prometheusModule)
}

// unpackPromtool does not install the package, which would need root and start a Prometheus server.
func unpackPromtool(ctx context.Context, dir string) error {
	// Newer distributions have split promtool off from the package prometheus.
	const script = `
		apt() { apt-get -qq -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD/cache" "$@"; }
		mkdir -p lists/partial bin
		apt update
		apt download promtool || apt download prometheus
		dpkg-deb --extract ./*.deb root
		mv root/usr/bin/promtool bin/
		rm -rf lists cache root ./*.deb`
	return runIn(ctx, dir, "sh", "-ec", script)
}

// goProgram needs only Go, and takes minutes. It builds in a module of its own, since
// go install refuses a program whose go.mod replaces or excludes anything.
func goProgram(program, pkg, version string) source {
	install := func(ctx context.Context, dir string) error {
		for _, args := range [][]string{
			{"mod", "init", "tool"},
			{"get", pkg + "@" + version},
			{"build", "-o", filepath.Join("bin", program), pkg},
		} {
			if err := runIn(ctx, dir, "go", args...); err != nil {
				return err
			}
		}
		return nil
	}
	return source{name: "go-" + program + "-" + version, install: install}
}

// runIn makes the directory if need be.
func runIn(ctx context.Context, dir, program string, args ...string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	return run(cmd)
}

func isInstalled(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// Package assets finds the programs of a Kubernetes control plane and the tools
// that check the manifests, and gets them if the machine has none.
package assets

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// The programs that Find can find.
const (
	Etcd              = "etcd"
	APIServer         = "kube-apiserver"
	ControllerManager = "kube-controller-manager"
	Kubectl           = "kubectl"
	Helm              = "helm"
	Promtool          = "promtool"
)

// Find returns the path of a program: in KUBEBUILDER_ASSETS if it is there,
// else in the user's cache directory, which it fills on first use. That can take
// minutes, so it reports to progress.
func Find(ctx context.Context, program string, progress io.Writer) (string, error) {
	// The directories that setup-envtest makes have only three of the programs.
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		path := filepath.Join(dir, program)
		if _, err := os.Stat(path); err == nil {
			return path, nil
		} else if program == Etcd || program == APIServer || program == Kubectl {
			return "", fmt.Errorf("looking in KUBEBUILDER_ASSETS: %w", err)
		}
	}
	from, err := chooseSource(program)
	if err != nil {
		return "", err
	}
	dir, err := cached(ctx, from, progress)
	if err != nil {
		return "", fmt.Errorf("getting %s (or set KUBEBUILDER_ASSETS to a directory that has it): %w", program, err)
	}
	return filepath.Join(dir, "bin", program), nil
}

// cached returns the directory that a source was installed in. Of the processes
// that ask at once, one installs and the others wait.
func cached(ctx context.Context, from source, progress io.Writer) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "wskctl", "kubernetes", from.name)
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return "", err
	}
	unlock, err := lockedfile.MutexAt(dir + ".lock").Lock()
	if err != nil {
		return "", err
	}
	defer unlock()

	// The stamp is written last, so that an interrupted install is redone.
	stamp := filepath.Join(dir, ".complete")
	if _, err := os.Stat(stamp); err == nil {
		return dir, nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	fmt.Fprintf(progress, "Getting programs for the tests, once, into %s\n", dir)
	if err := from.install(ctx, dir); err != nil {
		return "", err
	}
	return dir, os.WriteFile(stamp, nil, 0o644)
}

// RepositoryRoot returns the module's directory, from any directory within it.
func RepositoryRoot() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", fmt.Errorf("finding the repository: %w", err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("finding the repository: no go.mod above the working directory")
}

// run shows a command's output only if it fails.
func run(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}

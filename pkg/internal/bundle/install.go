package bundle

import (
	"context"
	"io/fs"

	"github.com/wskctl/wskctl/pkg/internal/bundle/python"
	"github.com/wskctl/wskctl/pkg/internal/diag"
)

const fieldInstall = "install"

// Installer installs dependencies, as an *install.Installer does. It does each installation once,
// however many functions ask for it. After an error, output is what the package manager printed.
type Installer interface {
	// InstallNode makes the node_modules beside a lock file match it. The path is in the file system.
	InstallNode(ctx context.Context, lockFile string) (output string, err error)
	// InstallPython returns a directory outside the sources that holds the packages.
	InstallPython(ctx context.Context, request PythonRequest) (packages fs.FS, output string, err error)
}

// PythonRequest says which Python packages to install, and for which interpreter.
type PythonRequest struct {
	python.Project
	// Digest covers the project's requirements and inputs.
	Digest string
	// Version is that of the server's Python, such as "3.11". It is empty for this machine's.
	Version string
}

// planInstall records that the Node.js packages of a lock file are to be installed.
func (b *Bundler) planInstall(lockFile string) error {
	if b.isolation != nil {
		if err := b.isolation.CheckLock(lockFile); err != nil {
			return err
		}
	}
	b.locksToInstall.Store(lockFile, true)
	return nil
}

// installPackages installs the Node.js packages of a lock file. It returns nil if that succeeds.
func (b *Bundler) installPackages(ctx context.Context, lockFile string) []Finding {
	var output string
	var err error
	if b.isolation != nil {
		err = b.isolation.Install(ctx, lockFile)
	} else {
		output, err = b.Installer.InstallNode(ctx, lockFile)
	}
	if err != nil {
		return b.installFailure(lockFile, output, err)
	}
	return nil
}

// installFailure reports a failure at the file that lists the dependencies, so that it is shown once
// for all the functions that share them.
func (b *Bundler) installFailure(file, output string, err error) []Finding {
	failure := Finding{fieldInstall, diag.FromError(err)}
	failure.Code = diag.BuildFailed
	failure.Position = diag.Position{File: b.tree.Name(file)}
	failure.Detail = output
	return []Finding{failure}
}

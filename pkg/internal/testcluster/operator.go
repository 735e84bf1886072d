package testcluster

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// asOperator holds the user id of a test binary that is to run as the operator.
const asOperator = "WSKCTL_TEST_AS_OPERATOR"

// Pod stands in for the Pod of the installed Deployment. The operator runs with
// its arguments, environment and user, in a root directory that is as empty as
// the image and where only its volumes are writable. Volumes outlive a process,
// as they outlive a container.
type Pod struct {
	// Root is the directory that the operator sees as /.
	Root string
	Spec corev1.PodSpec

	t *testing.T
}

// NewPod reads the Deployment, and lays out its file system.
func (c *Cluster) NewPod(t *testing.T) *Pod {
	t.Helper()
	var deployment appsv1.Deployment
	require.NoError(t, c.Client.Get(t.Context(), client.ObjectKey{Namespace: OperatorNamespace, Name: "wskctl-operator"}, &deployment))
	p := &Pod{Root: t.TempDir(), Spec: deployment.Spec.Template.Spec, t: t}
	// Without this, a user other than root could not remove the directory.
	t.Cleanup(func() { require.NoError(t, chmodDirectories(p.Root, 0o755)) })

	container := p.Spec.Containers[0]
	for _, mount := range container.VolumeMounts {
		require.NoError(t, os.MkdirAll(filepath.Join(p.Root, mount.MountPath), 0o755))
	}
	require.NoError(t, installProgram(p.Root))
	require.NoError(t, chmodDirectories(p.Root, 0o555))
	for _, mount := range container.VolumeMounts {
		isScratch := func(v corev1.Volume) bool { return v.Name == mount.Name && v.EmptyDir != nil }
		if !mount.ReadOnly && slices.ContainsFunc(p.Spec.Volumes, isScratch) {
			require.NoError(t, os.Chmod(filepath.Join(p.Root, mount.MountPath), 0o777))
		}
	}

	kubeconfig, err := os.ReadFile(c.OperatorKubeconfig)
	require.NoError(t, err)
	p.AddFile("kubeconfig", kubeconfig)
	return p
}

// AddFile puts a read-only file in the root, which is the operator's working directory.
func (p *Pod) AddFile(name string, data []byte) {
	p.t.Helper()
	file := filepath.Join(p.Root, name)
	require.NoError(p.t, os.Chmod(p.Root, 0o755))
	require.NoError(p.t, os.WriteFile(file, data, 0o444))
	require.NoError(p.t, os.Chmod(file, 0o444)) // The umask may have taken bits away.
	require.NoError(p.t, os.Chmod(p.Root, 0o555))
}

func chmodDirectories(root string, mode fs.FileMode) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return os.Chmod(path, mode)
	})
}

// Command is the test binary as the operator, which needs a process to itself:
// it sets global loggers, and tests kill it. The flags follow the Deployment's,
// and so override them. TestMain must call BecomeOperator first.
func (p *Pod) Command(flags ...string) *exec.Cmd {
	p.t.Helper()
	self, err := os.Executable()
	require.NoError(p.t, err)
	container := p.Spec.Containers[0]
	user := int(*p.Spec.SecurityContext.RunAsUser)

	cmd := exec.CommandContext(p.t.Context(), self, slices.Concat(container.Args, []string{"--kubeconfig=kubeconfig"}, flags)...)
	cmd.Dir = p.Root
	cmd.Env = []string{asOperator + "=" + strconv.Itoa(user)}
	for _, variable := range container.Env {
		require.Nil(p.t, variable.ValueFrom, "the tests cannot supply %s", variable.Name)
		cmd.Env = append(cmd.Env, variable.Name+"="+variable.Value)
	}
	prepareConfinement(cmd, user)
	return cmd
}

// BecomeOperator calls run and exits, if a Pod or its operator started this process.
func BecomeOperator(run func(ctx context.Context, args []string, stdout, stderr io.Writer) int) {
	if os.Args[0] == programPath { // It is in the Pod already.
		os.Exit(run(context.Background(), os.Args, os.Stdout, os.Stderr))
	}
	if os.Getenv(asOperator) == "" {
		return
	}
	user, err := strconv.Atoi(os.Getenv(asOperator))
	if err == nil {
		err = confine(user)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "confining the operator to its Pod:", err)
		os.Exit(1)
	}
	os.Exit(run(context.Background(), os.Args, os.Stdout, os.Stderr))
}

//go:build unix

package runner

import (
	"os"
	"syscall"
)

// ownGroup starts a process as the leader of a group, so that what it starts
// can be ended with it.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func killGroup(leader *os.Process) error { return syscall.Kill(-leader.Pid, syscall.SIGKILL) }

//go:build !unix

package runner

import (
	"os"
	"syscall"
)

// Without process groups only the launcher itself is ended.

func ownGroup() *syscall.SysProcAttr { return nil }

func killGroup(leader *os.Process) error { return leader.Kill() }

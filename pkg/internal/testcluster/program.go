package testcluster

import (
	"debug/elf"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// programPath is where the image has the operator.
const programPath = "/wskctl-operator"

// installProgram puts the test binary in a Pod's root, so that the operator can start itself. A container
// would have /proc to find it by. Unlike the shipped program, a test binary may need shared libraries.
func installProgram(root string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	libraries, err := sharedLibraries(self)
	if err != nil {
		return err
	}
	for _, library := range libraries {
		if err := linkOrCopy(library, filepath.Join(root, library)); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Join(root, "proc/self"), 0o755); err != nil {
		return err
	}
	if err := os.Symlink(programPath, filepath.Join(root, "proc/self/exe")); err != nil {
		return err
	}
	return linkOrCopy(self, filepath.Join(root, programPath))
}

// sharedLibraries returns the paths by which the running program's loader and libraries are looked for.
func sharedLibraries(program string) (paths []string, err error) {
	file, err := elf.Open(program)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	section := file.Section(".interp")
	if section == nil {
		return nil, nil
	}
	loader, err := section.Data()
	if err != nil {
		return nil, err
	}
	paths = []string{strings.TrimRight(string(loader), "\x00")}
	mappings, err := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(mappings)) {
		// Each library has one mapping for its code.
		if fields := strings.Fields(line); len(fields) == 6 && fields[1] == "r-xp" && strings.Contains(fields[5], ".so") {
			paths = append(paths, fields[5])
		}
	}
	return paths, err
}

// linkOrCopy makes a hard link where it can, since the program is large.
func linkOrCopy(from, to string) error {
	from, err := filepath.EvalSymlinks(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	if err := os.Link(from, to); err == nil || os.IsExist(err) {
		return nil
	}
	original, err := os.Open(from)
	if err != nil {
		return err
	}
	defer original.Close()
	duplicate, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(duplicate, original)
	return errors.Join(err, duplicate.Chmod(0o755), duplicate.Close())
}

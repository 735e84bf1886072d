package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
)

// These limits apply to a repository, because it is not trusted.
const (
	// MaxTransferSize bounds a pack or an artifact as it is downloaded.
	MaxTransferSize = 128 << 20
	// MaxCheckoutSize bounds the total size of the unpacked files.
	MaxCheckoutSize = 256 << 20
	// MaxCheckoutEntries bounds the number of files and directories.
	MaxCheckoutEntries = 100_000
	maxLinkLength      = 4096
)

// Checkout is one revision's files, in a temporary directory. No path or symbolic
// link leads out of it, in writing or in reading.
type Checkout struct {
	root    *os.Root
	entries int
	size    int64
}

// NewCheckout creates an empty checkout. The caller must remove it.
func (f *Fetcher) NewCheckout() (*Checkout, error) {
	dir, err := os.MkdirTemp(f.tempDir, "wskctl-checkout-")
	if err != nil {
		return nil, fmt.Errorf("making a temporary directory: %w", err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("opening the temporary directory: %w", err), os.Remove(dir))
	}
	return &Checkout{root: root}, nil
}

// FS returns the checkout's files.
func (c *Checkout) FS() fs.FS { return c.root.FS() }

// ID tells the checkout from all others.
func (c *Checkout) ID() string { return c.root.Name() }

// Size is the number of bytes in the files.
func (c *Checkout) Size() int64 { return c.size }

// MoveTo closes the checkout, and renames it to a directory that must not exist yet. If that fails,
// the files are removed.
func (c *Checkout) MoveTo(directory string) error {
	err := errors.Join(c.root.Close(), os.Rename(c.root.Name(), directory))
	return errors.Join(err, os.RemoveAll(c.root.Name()))
}

// Remove deletes the files.
func (c *Checkout) Remove() error { return errors.Join(c.root.Close(), os.RemoveAll(c.root.Name())) }

// Add writes a directory, a file, or a symbolic link whose target is contents.
func (c *Checkout) Add(name string, mode fs.FileMode, contents io.Reader) error {
	c.entries++
	if c.entries > MaxCheckoutEntries {
		return Permanentf("it has more than %d files and directories", MaxCheckoutEntries).
			Advisef("deploy from a smaller repository")
	}
	if !fs.ValidPath(name) {
		return Permanentf("it holds the path %q, which leads outside it", name).
			Advisef("remove that")
	}
	err := c.root.MkdirAll(path.Dir(name), 0o700)
	switch {
	case err != nil:
	case mode.IsDir():
		err = c.root.MkdirAll(name, 0o700)
	case mode&fs.ModeSymlink != 0:
		err = c.addLink(name, contents)
	default:
		err = c.addFile(name, mode, contents)
	}
	if err != nil && !IsPermanent(err) {
		return fmt.Errorf("writing %q: %w", name, err)
	}
	return err
}

func (c *Checkout) addLink(name string, contents io.Reader) error {
	target, err := io.ReadAll(io.LimitReader(contents, maxLinkLength))
	if err != nil {
		return err
	}
	return c.root.Symlink(string(target), name)
}

func (c *Checkout) addFile(name string, mode fs.FileMode, contents io.Reader) error {
	file, err := c.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600|mode&0o100)
	if err != nil {
		return err
	}
	written, err := io.Copy(file, io.LimitReader(contents, MaxCheckoutSize-c.size+1))
	c.size += written
	if c.size > MaxCheckoutSize {
		err = Permanentf("it unpacks to more than %d MiB", MaxCheckoutSize>>20).
			Advisef("deploy from a smaller repository")
	}
	return errors.Join(err, file.Close())
}

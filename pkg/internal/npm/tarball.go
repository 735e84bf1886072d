package npm

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/wskctl/wskctl/pkg/internal/diskcache"
	"github.com/wskctl/wskctl/pkg/internal/source"
)

// These limits apply to one package.
const (
	maxTarballSize  = 128 << 20
	maxUnpackedSize = 512 << 20
)

// unpackVerified writes the files of a tarball as it arrives. It fails unless the whole has the checksum,
// and the cache then discards them. An error of the reader is returned as it is.
func unpackVerified(w *diskcache.Writer, tarball io.Reader, want Integrity) error {
	hash := want.Hash.New()
	stream := &limitedReader{r: io.TeeReader(tarball, hash), left: maxTarballSize, tooLarge: errTarballSize()}
	unpackErr := unpack(w, stream)
	if isCacheError(unpackErr) {
		return unpackErr
	}
	// What cannot be unpacked is most often another file altogether, such as a login page.
	if _, err := io.Copy(io.Discard, stream); err != nil {
		return err
	}
	if !bytes.Equal(hash.Sum(nil), want.Sum) {
		return source.Permanentf("its tarball does not match its integrity in the lock file").
			Advisef("check the registry, and update the lock file only if the change is expected")
	}
	if unpackErr != nil && !source.IsPermanent(unpackErr) {
		return source.Permanentf("its tarball cannot be unpacked: %w", withoutPath(unpackErr)).
			Advisef("depend on another version")
	}
	return unpackErr
}

func errTarballSize() error {
	return source.Permanentf("its tarball is larger than %d MiB", maxTarballSize>>20).
		Advisef("do without it, or %s", renderAdvice)
}

// isCacheError reports whether a failure to unpack is the fault of this machine, and not of the tarball.
func isCacheError(err error) bool {
	if errors.Is(err, diskcache.ErrFull) || errors.Is(err, diskcache.ErrTooLarge) {
		return true
	}
	errno, isSystem := errors.AsType[syscall.Errno](err)
	_, isFile := errors.AsType[*fs.PathError](err)
	namesConflict := errno == syscall.ENOTDIR || errno == syscall.EISDIR || errno == syscall.ENAMETOOLONG
	return isFile && isSystem && !namesConflict
}

// withoutPath keeps the cache's directory out of a message.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%.100q: %w", path.Base(pathErr.Path), pathErr.Err)
	}
	return err
}

// unpack takes from a tarball what npm takes: the files below its first directory, and no links or devices.
func unpack(w *diskcache.Writer, tarball io.Reader) error {
	plain, err := decompress(tarball)
	if err != nil {
		return err
	}
	tooLarge := source.Permanentf("it unpacks to more than %d MiB", maxUnpackedSize>>20).
		Advisef("do without it, or %s", renderAdvice)
	archive := tar.NewReader(&limitedReader{r: plain, left: maxUnpackedSize, tooLarge: tooLarge})
	hasIgnoreFile := map[string]bool{}
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		name, err := nameInPackage(header)
		if err != nil {
			return err
		}
		switch dir, base := path.Split(name); {
		case name == "", base == ".gitignore" && hasIgnoreFile[dir]:
			continue
		case header.Size > maxUnpackedSize:
			return tooLarge
		case base == ".gitignore":
			name = dir + ".npmignore"
		case base == ".npmignore":
			hasIgnoreFile[dir] = true
		}
		mode := 0o600 | fs.FileMode(header.Mode)&0o111
		if err := w.WriteFile(name, mode, header.Size, archive); err != nil {
			return err
		}
	}
}

// decompress also accepts a plain tar, as npm does.
func decompress(tarball io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(tarball, 64<<10)
	magic, _ := buffered.Peek(2) // The next read meets the same error.
	if string(magic) != "\x1f\x8b" {
		return buffered, nil
	}
	return gzip.NewReader(buffered)
}

// nameInPackage returns the path of a file, or "" for an entry that is skipped.
func nameInPackage(header *tar.Header) (string, error) {
	if header.Typeflag != tar.TypeReg {
		return "", nil
	}
	if len(header.Name) > maxPathLength || slices.Contains(strings.Split(header.Name, "/"), "..") {
		return "", source.Permanentf("its tarball holds the path %.100q, which is too long or leads outside it", header.Name).
			Advisef("depend on another version")
	}
	_, name, _ := strings.Cut(header.Name, "/")
	return strings.TrimPrefix(path.Clean("/"+name), "/"), nil
}

// limitedReader fails where an io.LimitedReader would end. It repeats its first error, so that whoever reads
// next learns of it, however a decompressor has reported it.
type limitedReader struct {
	r        io.Reader
	left     int64
	tooLarge error
	err      error
}

func (l *limitedReader) Read(p []byte) (n int, err error) {
	if l.err != nil {
		return 0, l.err
	}
	n, l.err = l.r.Read(p)
	l.left -= int64(n)
	if l.left < 0 {
		l.err = l.tooLarge
	}
	return n, l.err
}

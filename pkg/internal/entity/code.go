package entity

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
)

const (
	// MaxCodeSize is Apache OpenWhisk's limit on code as it is sent: binary code counts in base64.
	MaxCodeSize = 48 << 20
	// MaxTextSize is the most text that a Code keeps in memory, for diffs.
	MaxTextSize = 256 << 10
	// maxUnpackedSize bounds the work of digesting an archive.
	maxUnpackedSize = 2 << 30
)

// Code is a digest, a size and a way to produce the bytes, so that nothing is
// zipped or held in memory until it must be sent.
type Code struct {
	// Digest comes from DigestBytes, DigestFiles or DigestZip.
	Digest string
	// Binary code is sent in base64.
	Binary bool
	// Size is the length of the bytes. For an archive yet to be made, it is an upper bound.
	Size int64
	// Text is the source, unless it is binary or over MaxTextSize.
	Text string
	// Write produces the bytes, and fails if they no longer match Digest. It may
	// be called many times. It is nil for code found on the server.
	Write func(ctx context.Context, w io.Writer) error
	// Open gives access to the files of an archive, until it is closed. It is nil for other code, and for
	// code that is secret.
	Open func() (*Archive, error)
	// Check, unless it is nil, warns of what would keep the code from starting on a server. It is called
	// only for code that is about to be sent, or with a zero Catalog if there is no server.
	Check func(ctx context.Context, server Catalog) diag.List
	// Build is the command that makes the code, if one does. Until it has run,
	// the other fields are zero.
	Build *Build
}

// NewCode returns the Code for bytes that are already in memory.
func NewCode(data []byte, binary bool) *Code {
	code := &Code{
		Digest: DigestBytes(sha256.Sum256(data)),
		Binary: binary,
		Size:   int64(len(data)),
		Write: func(_ context.Context, w io.Writer) error {
			_, err := w.Write(data)
			return err
		},
	}
	if !binary && len(data) <= MaxTextSize {
		code.Text = string(data)
	}
	if binary {
		if digest, err := DigestZip(bytes.NewReader(data), code.Size); err == nil {
			code.Digest = digest
		}
	}
	return code
}

// IsArchive reports whether the code is a zip or a jar.
func (c *Code) IsArchive() bool { return strings.HasPrefix(c.Digest, "files:") }

// SentSize returns the space that size bytes of this code take in a request.
func (c *Code) SentSize(size int64) int64 {
	if c.Binary {
		return (size + 2) / 3 * 4
	}
	return size
}

// File is the part of a file in an archive that the digest covers.
type File struct {
	// Path has slashes, and is relative to the archive's root.
	Path string
	// Mode is reduced to one of symlink, executable and plain.
	Mode fs.FileMode
	// Sum is the SHA-256 of the contents, or of a symlink's target.
	Sum [sha256.Size]byte
}

// DigestBytes is the digest of code that is no archive, given its SHA-256.
func DigestBytes(sum [sha256.Size]byte) string { return "sha256:" + hex.EncodeToString(sum[:]) }

// DigestFiles is the digest of an archive: its files' paths, modes and
// contents, whatever their order, times and compression.
func DigestFiles(files []File) string {
	hash := sha256.New()
	for _, file := range slices.SortedFunc(slices.Values(files), func(a, b File) int { return cmp.Compare(a.Path, b.Path) }) {
		mode := "plain"
		if file.Mode&fs.ModeSymlink != 0 {
			mode = "symlink"
		} else if file.Mode&0o111 != 0 {
			mode = "executable"
		}
		fmt.Fprintf(hash, "%s %x %s\x00", mode, file.Sum, file.Path)
	}
	return "files:" + hex.EncodeToString(hash.Sum(nil))
}

// DigestZip is DigestFiles of the files in a zip or jar.
func DigestZip(r io.ReaderAt, size int64) (string, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return "", fmt.Errorf("reading the archive: %w", err)
	}
	var files []File
	budget := uint64(maxUnpackedSize)
	for _, entry := range archive.File {
		if entry.Mode().IsDir() {
			continue
		}
		if entry.UncompressedSize64 > budget {
			return "", fmt.Errorf("the archive unpacks to more than %d GiB", maxUnpackedSize>>30)
		}
		budget -= entry.UncompressedSize64
		file, err := digestEntry(entry)
		if err != nil {
			return "", fmt.Errorf("reading %q in the archive: %w", entry.Name, err)
		}
		files = append(files, file)
	}
	return DigestFiles(files), nil
}

func digestEntry(entry *zip.File) (File, error) {
	contents, err := entry.Open()
	if err != nil {
		return File{}, err
	}
	defer contents.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, contents); err != nil {
		return File{}, err
	}
	return File{Path: entry.Name, Mode: entry.Mode(), Sum: [sha256.Size]byte(hash.Sum(nil))}, nil
}

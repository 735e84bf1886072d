package tree

import (
	"io/fs"
	"time"
)

// FileInfo is an fs.FileInfo as plain data, for a file system that is not a directory on disk.
type FileInfo struct {
	Base     string
	Length   int64
	FileMode fs.FileMode
}

// Name implements fs.FileInfo.
func (i FileInfo) Name() string { return i.Base }

// Size implements fs.FileInfo.
func (i FileInfo) Size() int64 { return i.Length }

// Mode implements fs.FileInfo.
func (i FileInfo) Mode() fs.FileMode { return i.FileMode }

// IsDir implements fs.FileInfo.
func (i FileInfo) IsDir() bool { return i.FileMode.IsDir() }

// ModTime implements fs.FileInfo. No code depends on when a file was written.
func (FileInfo) ModTime() time.Time { return time.Time{} }

// Sys implements fs.FileInfo.
func (FileInfo) Sys() any { return nil }

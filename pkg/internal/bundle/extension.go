package bundle

import (
	"path"
	"strings"
)

// Family is the runtime family that a file's extension tells, or nothing.
func Family(file string) string {
	switch extension(file) {
	case ".js", ".cjs", ".mjs":
		return "nodejs"
	case ".py":
		return "python"
	case ".go":
		return "go"
	case ".jar", ".java":
		return "java"
	case ".php":
		return "php"
	case ".rb":
		return "ruby"
	case ".rs":
		return "rust"
	case ".swift":
		return "swift"
	}
	return ""
}

func extension(file string) string { return strings.ToLower(path.Ext(file)) }

func isArchiveExtension(extension string) bool { return extension == ".zip" || extension == ".jar" }

// isSourceExtension reports whether files with an extension are always text.
func isSourceExtension(extension string) bool {
	switch extension {
	case ".ts", ".sh", ".pl", ".cs":
		return true
	}
	return Family(extension) != "" && !isArchiveExtension(extension)
}

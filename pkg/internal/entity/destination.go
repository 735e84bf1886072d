package entity

import "strings"

// Destination is where a manifest says that it is deployed. Any part may be
// absent. The loader only reports it; whoever connects decides what to believe.
type Destination struct {
	Host, Key, Namespace Stated
}

// NamesOtherThan reports whether the manifest is for another namespace. "_" stands for any.
func (d Destination) NamesOtherThan(namespace string) bool {
	named := strings.Trim(d.Namespace.Text, "/")
	return named != "" && named != "_" && named != namespace
}

// Stated is one setting in a manifest.
type Stated struct {
	// Text is empty if the setting is absent, or needs a variable that is not set.
	Text     string
	Position Position
	// FromVariable says that the text is not wholly the file's own.
	FromVariable bool
}

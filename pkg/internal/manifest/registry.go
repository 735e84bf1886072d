package manifest

import (
	"context"

	"github.com/wskctl/wskctl/pkg/internal/manifest/appbuilder"
	"github.com/wskctl/wskctl/pkg/internal/manifest/digitalocean"
	"github.com/wskctl/wskctl/pkg/internal/manifest/ibm"
	"github.com/wskctl/wskctl/pkg/internal/manifest/native"
	"github.com/wskctl/wskctl/pkg/internal/manifest/openserverless"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
	"github.com/wskctl/wskctl/pkg/internal/manifest/wskdeploy"
)

// registry lists every format. Where two could be detected in the same way, the earlier wins.
func registry() []resource.Format {
	return []resource.Format{
		native.Format(),
		ibm.Format(),
		kustomizeFormat(),
		appbuilder.Format(),
		openserverless.Format(),
		digitalocean.Format(),
		wskdeploy.Format(),
	}
}

// Platform names the hosting platform whose own format has this name, or returns "".
func Platform(name string) string {
	for _, format := range registry() {
		if format.Name == name {
			return format.Platform
		}
	}
	return ""
}

// recognize returns the name of the format that recognizes a file, or "".
func (r *Reader) recognize(file resource.File) string {
	for _, format := range r.formats {
		if format.Recognizes != nil && format.Recognizes(file) {
			return format.Name
		}
	}
	return ""
}

// Detect returns the name of the format that takes a whole directory, or "". It loads nothing.
func (r *Reader) Detect(ctx context.Context, dir string) string {
	format, _ := newSearch(r, r.newInput(ctx, resource.Settings{}), nil).detect(dir)
	return format.Name
}

// detect returns the format that takes a whole directory, and the files that show it.
// There are no files if no format does.
func (s *search) detect(dir string) (resource.Format, []string) {
	for _, format := range s.formats {
		if format.Detect == nil {
			continue
		}
		if files := format.Detect(s.input, dir); len(files) > 0 {
			return format, files
		}
	}
	return resource.Format{}, nil
}

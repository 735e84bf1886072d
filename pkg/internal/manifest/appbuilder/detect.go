package appbuilder

import (
	"context"
	"io/fs"
	"path"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

// detect returns the files that make a directory an App Builder project. Their names do not suffice,
// because wskdeploy has a manifest.yml too, and other programs have an app.config.yaml.
func detect(in resource.Input, dir string) []string {
	has := func(name string) bool {
		info, err := fs.Stat(in.Tree.FS, path.Join(dir, name))
		return err == nil && !info.IsDir()
	}
	mentions := func(name string, words ...string) bool {
		file, _ := in.ReadFile(path.Join(dir, name)) // The load reports a file that cannot be read.
		return kit.Mentions(file.Text, words...)
	}
	usesAio := func() bool { return has(settingsFile) || mentions(packageFile, `"@adobe/aio-`) }

	var files []string
	if has(configFile) {
		hasUnits := mentions(configFile, "application:", "extensions:") && mentions(configFile, includeKey, "operations:")
		if hasUnits || mentions(configFile, keyManifest) || usesAio() {
			files = append(files, path.Join(dir, configFile))
		}
	}
	looksLikeAppBuilder := func() bool { return mentions(legacyFile, packagePlaceholder, entity.AnnotationAdobeAuth) || usesAio() }
	if has(legacyFile) && (files != nil || has(packageFile) && looksLikeAppBuilder()) {
		files = append(files, path.Join(dir, legacyFile))
	}
	return files
}

// skip reports the projects that a search has met. Like aio, wskctl reads one only from its own root.
func skip(_ context.Context, in resource.Input, dirs []string) (set resource.Set) {
	for _, dir := range dirs {
		set.Notef(diag.SkippedFile, diag.Position{File: in.Tree.Name(dir)}, "skipped an App Builder project").
			Advisef("name its directory to deploy it")
	}
	return set
}

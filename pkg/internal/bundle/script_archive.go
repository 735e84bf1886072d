package bundle

import (
	"archive/zip"
	"bytes"
	"cmp"
	"compress/flate"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/bundle/esbuild"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

const (
	loaderFile = "index.js"
	bundleFile = "bundle.js"
)

// loaderCode is the file that a runtime starts, given the function's name and an error message. Node.js
// applies a source map only to a file that is loaded after it was asked to. Apache's runtime calls a field
// of the exports, and OpenServerless's calls the exports, provided that it finds the line that sets them.
const loaderCode = `if (process.setSourceMapsEnabled) process.setSourceMapsEnabled(true);
const bundle = require("./` + bundleFile + `");
const %[1]sFunction = bundle.%[1]s || bundle;
if (typeof %[1]sFunction !== "function") throw new Error(%[2]s);
module.exports = %[1]sFunction;
module.exports.%[1]s = %[1]sFunction;
`

// splitMain splits a main such as "file.function", in which each part has a default.
func splitMain(main string) (file, function string) {
	module, function, hasModule := strings.Cut(main, ".")
	if !hasModule {
		return loaderFile, cmp.Or(main, "main")
	}
	return module + ".js", function
}

// digestOfScript covers what a script's archive is made from.
func digestOfScript(s *Script) string {
	return fmt.Sprintf("bundle:%x", sha256.Sum256(fmt.Appendf(nil, "%s %q%s", s.Graph.Digest(), s.Main, s.Includes.digest)))
}

// packBundle makes the archive of a bundle.
func (b *Bundler) packBundle(ctx context.Context, s *Script, output esbuild.Output, server entity.Catalog) Result {
	findings := FindingsOf(output.Diagnostics)
	if output.Diagnostics.HasErrors() {
		return Result{Findings: findings}
	}
	module, function := splitMain(s.Main)
	missing := entity.String(fmt.Sprintf("%s exports no function called %s", path.Base(s.Lone.file), function))
	loader := archiveFile{parts: [][]byte{fmt.Appendf(nil, loaderCode, function, missing)}}
	if server.Sandbox {
		// The code runs on this machine, so stack traces and debuggers can be led to the real files.
		output.Map.SourceRoot = b.directoryURL(s.Graph.Root())
	}
	files := map[string]archiveFile{loaderFile: loader, entity.BundleSourceMap: {parts: [][]byte{encodeSourceMap(output.Map, s.Graph)}}}
	if fs.ValidPath(module) {
		files[module] = loader
	}
	files[bundleFile] = archiveFile{parts: [][]byte{output.Code, []byte("//# sourceMappingURL=" + entity.BundleSourceMap + "\n")}}
	if err := b.addIncludes(ctx, s.Includes, files); err != nil {
		var result Result
		result.fail(fieldPath, err)
		return result
	}

	result := b.zipFiles(ctx, files)
	result.Findings = append(findings, result.Findings...)
	return result
}

func encodeSourceMap(m esbuild.SourceMap, g *esbuild.Graph) []byte {
	if m.Names == nil { // The format wants a list, and an empty one comes from another process as nil.
		m.Names = []string{}
	}
	data, _ := json.Marshal(struct { // It holds only text.
		esbuild.SourceMap
		Dependencies string `json:"x_wskctl_dependencies"`
	}{m, g.Dependencies()})
	return data
}

// directoryURL returns the file URL of a directory of the file system, or "" if that is not on a disk.
func (b *Bundler) directoryURL(dir string) string {
	if b.Root == "" {
		return ""
	}
	address := url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(b.Root), dir) + "/"}
	return address.String()
}

// archiveFile is a file in memory, whose contents are given in parts.
type archiveFile struct {
	parts      [][]byte
	executable bool
}

// zipFiles makes code of files in memory.
func (b *Bundler) zipFiles(ctx context.Context, files map[string]archiveFile) (result Result) {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	// A smaller archive would take longer to make than to send.
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	var sums []entity.File
	for _, name := range slices.Sorted(maps.Keys(files)) {
		var execute fs.FileMode
		if files[name].executable {
			execute = 0o111
		}
		entry, err := archive.CreateHeader(zipHeader(name, 0o644|execute))
		hash := sha256.New()
		for _, part := range files[name].parts {
			if err == nil {
				_, err = io.MultiWriter(entry, hash).Write(part)
			}
		}
		if err != nil {
			result.errorf(fieldPath, "zipping the bundle: %w", err)
			return result
		}
		sums = append(sums, entity.File{Path: name, Mode: execute, Sum: [sha256.Size]byte(hash.Sum(nil))})
	}
	if err := cmp.Or(archive.Close(), ctx.Err()); err != nil {
		result.errorf(fieldPath, "zipping the bundle: %w", err)
		return result
	}
	zipped, err := b.keep(data.Bytes())
	if err != nil {
		result.fail(fieldPath, err)
		return result
	}
	result.Code = &entity.Code{
		Digest: entity.DigestFiles(sums),
		Binary: true,
		Size:   zipped.size,
		Write: func(_ context.Context, w io.Writer) error {
			file, err := zipped.open()
			if err != nil {
				return readError(zipped.name, err)
			}
			defer file.Close()
			_, err = io.Copy(w, file)
			return err
		},
		Open: func() (*entity.Archive, error) { return zipped.openZip(zipped.size) },
	}
	return result
}

// keep holds an archive until it is sent.
func (b *Bundler) keep(data []byte) (kept blob, err error) {
	kept = blob{name: "the bundle", size: int64(len(data))}
	if b.isolation != nil {
		kept.open, err = b.isolation.Keep(data)
		return kept, err
	}
	exact := bytes.Clone(data) // The buffer may be twice as large.
	kept.open = func() (io.ReadCloser, error) { return memoryFile{bytes.NewReader(exact)}, nil }
	return kept, nil
}

package manifest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/ibm"
	"github.com/wskctl/wskctl/pkg/internal/manifest/native"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
	"github.com/wskctl/wskctl/pkg/internal/textfile"
)

// MaxFileSize is the most bytes in a manifest or an env file.
const MaxFileSize = 16 << 20

const (
	stdinName      = "<stdin>"
	notTextMessage = "the file is not UTF-8 or UTF-16 text; save it as UTF-8"
)

func isManifestName(file string) bool {
	extension := strings.ToLower(path.Ext(file))
	return extension == ".yaml" || extension == ".yml" || extension == ".json"
}

// parsed is what a file declares, or else the file, for another deployer's format to read.
type parsed struct {
	Set
	file    resource.File
	foreign bool
	format  int
}

func (r *Reader) readStdin(ctx context.Context, in Inputs) parsed {
	file := resource.File{Name: stdinName, Dir: cmp.Or(in.BaseDir, r.tree.WorkDir), Named: true}
	if in.Origin != nil {
		file.Name = path.Base(in.Origin.Path)
	}
	if resolved, err := r.tree.Real(file.Dir); err == nil {
		file.Dir = resolved
	}
	// A read of a terminal or a pipe cannot be cancelled, only abandoned.
	done := make(chan parsed, 1)
	go func() { done <- parse(file, in.Stdin) }()
	select {
	case set := <-done:
		for i := range set.Resources {
			set.Resources[i].Piped = true
		}
		return set
	case <-ctx.Done():
		return parsed{}
	}
}

// readFile reads the manifest that was reached as file, and is really at resolved.
func (r *Reader) readFile(ctx context.Context, file, resolved string, named bool) parsed {
	input := resource.File{Name: r.Name(file), Path: resolved, Dir: path.Dir(resolved), Named: named}
	contents, err := r.tree.Open(resolved)
	if err != nil {
		return parsed{Set: unreadable(input.Name, err)}
	}
	defer contents.Close()
	var set parsed
	if info, err := contents.Stat(); err == nil && info.Size() > MaxFileSize {
		set.Set = oversized(input, tree.WithContext(ctx, contents))
	} else {
		set = parse(input, tree.WithContext(ctx, contents))
	}
	if slices.ContainsFunc(set.Stores, func(s Store) bool { return s.Kind == resource.Secret }) {
		set.SecretFiles = []string{resolved}
	}
	return set
}

// holdsSecret reports whether a file is a manifest with a Secret in it.
func (r *Reader) holdsSecret(ctx context.Context, file string) bool {
	if !isManifestName(file) || strings.Contains("/"+file, "/"+nodeModules+"/") {
		return false
	}
	contents, err := r.tree.Open(file)
	if err != nil {
		return false // and whoever wants to upload it fails in the same way
	}
	defer contents.Close()
	if !native.MayHoldSecret(tree.WithContext(ctx, contents)) {
		return false
	}
	set := r.readFile(ctx, file, file, false)
	return len(set.SecretFiles) > 0 || set.Cost.Excess() != "" // the Secret may be in the unread rest
}

// parse hands a file to its format.
func parse(file resource.File, contents io.Reader) parsed {
	data, err := io.ReadAll(io.LimitReader(contents, MaxFileSize+1))
	if err != nil {
		return parsed{Set: unreadable(file.Name, err)}
	}
	if len(data) > MaxFileSize {
		return parsed{Set: oversized(file, io.MultiReader(bytes.NewReader(data), contents))}
	}
	if file.Text, err = textfile.Normalize(data); err != nil {
		// A format's own file is as much meant for us as a named one.
		file.Text = bytes.ToValidUTF8(data, []byte("?"))
		file.Named = file.Named || formatOf(file) >= 0
		return parsed{Set: native.Refuse(file, bytes.NewReader(data), entity.Position{File: file.Name, Line: firstBinaryLine(data)}, notTextMessage)}
	}
	if format := formatOf(file); format >= 0 {
		return parsed{Set: Set{Cost: resource.Cost{Read: len(data)}}, file: file, foreign: true, format: format}
	}
	set := native.Read(file, ibm.Dialect{})
	set.Cost.Read += len(data)
	if file.Named && set.Len() == 0 {
		set.Problems.Notef(entity.Position{File: file.Name}, "the file holds nothing for wskctl; it is passed over")
	}
	return parsed{Set: set, file: file}
}

func oversized(file resource.File, contents io.Reader) Set {
	message := fmt.Sprintf("the file is larger than %d MiB; split it, or move its code into files", MaxFileSize>>20)
	return native.Refuse(file, contents, entity.Position{File: file.Name, Line: 1}, message)
}

func unreadable(name string, err error) Set {
	remedy := "fix that, or name only the paths to read"
	if errors.Is(err, fs.ErrNotExist) {
		remedy = "check the path"
	} else if errors.Is(err, tree.ErrIrregular) {
		remedy = "name a file or a folder, or pipe the manifests to -f -"
	}
	var set Set
	set.Problems.Errorf(entity.Position{File: name}, "cannot be read: %v; %s", tree.Cause(err), remedy)
	return set
}

// firstBinaryLine finds the line where data stops being UTF-8 text.
func firstBinaryLine(data []byte) int {
	number := 0
	for line := range bytes.Lines(data) {
		if number++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			break
		}
	}
	return number
}

package manifest

import (
	"bufio"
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

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
	"github.com/wskctl/wskctl/pkg/internal/manifest/native"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
	"github.com/wskctl/wskctl/pkg/internal/stored"
	"github.com/wskctl/wskctl/pkg/internal/textfile"
)

// MaxFileSize is the most bytes in a manifest or an env file.
const MaxFileSize = 16 << 20

const zeroBytesCause = "the file holds zero bytes in place of text, as after a crash"

const stdinName = "<stdin>"

func isManifestName(file string) bool {
	extension := strings.ToLower(path.Ext(file))
	return extension == ".yaml" || extension == ".yml" || extension == ".json"
}

func isJSONName(file string) bool { return strings.EqualFold(path.Ext(file), ".json") }

// parsedFile is a file that has been read, with what it declares and what is wrong with it.
type parsedFile struct {
	resource.Set

	file resource.File
	// isText says that the file could be read as text.
	isText bool
	// isPlaceholder says that git left a placeholder in the place of the file's contents.
	isPlaceholder bool
	// format names the format that recognized the file, and is still to load it.
	format string
}

func (r *Reader) readStdin(ctx context.Context, in Inputs) parsedFile {
	file := resource.File{Name: stdinName, Dir: cmp.Or(in.BaseDir, r.WorkDir), Named: true}
	if in.Origin != nil {
		file.Name = path.Base(in.Origin.Path)
	}
	if resolved, err := r.EvalSymlinks(file.Dir); err == nil {
		file.Dir = resolved
	}
	// A read of a terminal or a pipe cannot be cancelled, only abandoned.
	done := make(chan parsedFile, 1)
	go func() { done <- r.parse(r.decode(file, in.Stdin)) }()
	select {
	case found := <-done:
		for i := range found.Resources {
			found.Resources[i].FromStdin = true
		}
		return found
	case <-ctx.Done():
		return parsedFile{}
	}
}

// readManifest reads and parses a file.
func (r *Reader) readManifest(ctx context.Context, at location, named bool) parsedFile {
	found := r.parse(r.readText(ctx, at, named))
	if slices.ContainsFunc(found.Stores, func(s resource.SecretOrConfigMap) bool { return s.Kind == resource.Secret }) {
		found.SecretFiles = []string{at.resolved}
	}
	return found
}

// readText reads a file as text, without parsing it.
func (r *Reader) readText(ctx context.Context, at location, named bool) parsedFile {
	file := resource.File{Name: r.Name(at.path), Path: at.resolved, Dir: path.Dir(at.resolved), Named: named}
	contents, err := r.Open(at.resolved)
	if err != nil {
		return parsedFile{Set: unreadable(file.Name, err), file: file}
	}
	defer contents.Close()
	if info, err := contents.Stat(); err == nil && info.Size() > MaxFileSize {
		return parsedFile{Set: oversized(file, tree.WithContext(ctx, contents)), file: file}
	}
	return r.decode(file, tree.WithContext(ctx, contents))
}

// decode reads a file's contents, and converts them to UTF-8 text.
func (r *Reader) decode(file resource.File, contents io.Reader) parsedFile {
	found := parsedFile{file: file}
	data, err := io.ReadAll(io.LimitReader(contents, MaxFileSize+1))
	switch placeholderErr := textfile.Placeholder(data); {
	case err != nil:
		found.Set = unreadable(file.Name, err)
	case bytes.HasPrefix(data, []byte(stored.PlanMagic)):
		found.Set = savedPlan(file)
	case len(data) > MaxFileSize:
		found.Set = oversized(file, io.MultiReader(bytes.NewReader(data), contents))
	case placeholderErr != nil:
		found.Set = placeholder(file, placeholderErr)
		found.isPlaceholder = true
	default:
		found.file.Text, err = textfile.Normalize(data)
		if err != nil {
			found.Set = r.notText(file, data)
			break
		}
		found.isText = true
		found.Cost.Read = len(data)
	}
	return found
}

// parse finds the format that recognizes a file, or else reads the Kubernetes documents in it.
func (r *Reader) parse(found parsedFile) parsedFile {
	if !found.isText {
		return found
	}
	file := found.file
	found.format = r.recognize(file)
	recognized := found.format != ""
	if !recognized {
		found.Add(native.Read(file, r.formats))
		if found.Len() == 0 && !reportOtherDeployer(&found.Set, file) && file.Named {
			found.Notef(diag.SkippedFile, file.At(0), "the file holds nothing for wskctl").
				Advisef("it is skipped")
		}
	}
	if !recognized || isBlank(file.Text) {
		checkDamage(&found.Set, file)
	}
	if recognized || len(found.Resources) > 0 {
		kit.CheckLastLine(&found.Set, file)
	}
	return found
}

// holdsSecret reports whether a file is a manifest with a Secret in it.
func (r *Reader) holdsSecret(ctx context.Context, file string) bool {
	if !isManifestName(file) || strings.Contains("/"+file, "/"+nodeModules+"/") {
		return false
	}
	contents, err := r.Open(file)
	if err != nil {
		return false // An upload of the file would fail in the same way.
	}
	defer contents.Close()
	if !native.MayHoldSecret(tree.WithContext(ctx, contents)) {
		return false
	}
	found := r.readManifest(ctx, location{file, file}, false)
	return len(found.SecretFiles) > 0 || found.OverBudget() // The Secret may be in the part that was not read.
}

// placeholder handles a file whose contents git did not supply. Repositories also keep JSON data
// in Git LFS and secrets in git-crypt, which a deploy does not need, so those only stop a prune.
func placeholder(file resource.File, err error) (set resource.Set) {
	at := file.At(0)
	if file.Named || errors.Is(err, textfile.ErrLFS) && !isJSONName(file.Name) {
		set.Errorf(diag.Unreadable, at, "%v", err)
	} else {
		set.AddUnread(at, err)
	}
	return set
}

// savedPlan skips a saved plan that a search has found, since people call one plan.json.
func savedPlan(file resource.File) (set resource.Set) {
	if file.Named {
		set.Errorf(diag.Unreadable, file.At(0), "the file is a saved plan, and not a manifest").Offer("apply it", diag.OptionSavedPlan)
	}
	return set
}

func (r *Reader) notText(file resource.File, data []byte) resource.Set {
	file.Text = bytes.ToValidUTF8(data, []byte("?"))
	// A file that a format recognizes is as clearly meant for wskctl as one that the user named.
	file.Named = file.Named || r.recognize(file) != ""
	set := native.Refuse(file, bytes.NewReader(data), diag.Unreadable, notTextError(firstBinaryLine(data), data))
	checkDamage(&set, file)
	return set
}

// notTextError tells the zero bytes that a crash leaves from text in another encoding.
func notTextError(line int, data []byte) *document.Error {
	if bytes.Contains(data, []byte{0, 0, 0, 0}) {
		return newError(line, zeroBytesCause, "restore it")
	}
	return newError(line, "the file is not UTF-8 or UTF-16 text", "save it as UTF-8")
}

func oversized(file resource.File, contents io.Reader) resource.Set {
	buffered := bufio.NewReader(contents)
	start, _ := buffered.Peek(textfile.PlaceholderSize) // Refuse gets the same error, and handles it.
	if bytes.HasPrefix(start, []byte(stored.PlanMagic)) {
		return savedPlan(file)
	}
	zeroed := len(bytes.Trim(start, "\x00")) == 0
	cause := newError(1, fmt.Sprintf("the file is larger than %d MiB", MaxFileSize>>20), "split it, or move its code into files")
	set := native.Refuse(file, buffered, diag.TooLarge, cause)
	if zeroed {
		set.AddUnread(file.At(1), zeroBytesCause).
			Advisef("restore it")
	}
	return set
}

func unreadable(name string, err error) (set resource.Set) {
	remedy := "fix that, or name only the paths to read"
	if errors.Is(err, fs.ErrNotExist) {
		remedy = "check the path"
	} else if errors.Is(err, tree.ErrIrregular) {
		remedy = "name a file or a directory, or pipe the manifests to stdin"
	}
	set.Errorf(kit.ReadErrorCode(err), diag.Position{File: name}, "cannot be read: %v", tree.Cause(err)).
		Advisef("%s", remedy)
	return set
}

// firstBinaryLine finds the line where data stops being UTF-8 text.
func firstBinaryLine(data []byte) int {
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			break
		}
	}
	return number
}

package manifest

import (
	"context"
	"io/fs"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

const nodeModules = "node_modules"

// ConfigFile is the name of a project's settings, which are no manifest. Package environment reads them.
const ConfigFile = "wskctl.config.yaml"

// location is a file or a directory under two paths. Messages use the path by which it was
// reached, and the resolved path, which has no symbolic links, identifies it.
type location struct{ path, resolved string }

func (l location) child(name string) location {
	return location{path.Join(l.path, name), path.Join(l.resolved, name)}
}

// search is one walk over the inputs. It identifies files and directories by their resolved paths.
type search struct {
	*Reader
	resource.Set

	input resource.Input

	visited map[string]bool
	// claimed holds the directories of functions' code, and whatever else a format has dealt with.
	claimed map[string]bool
	// projects holds the directories in which a format recognized files.
	projects map[string]bool
	// nonEmpty lists the subdirectories in which the search found something.
	nonEmpty []string
	// detected and links list the directories that the search did not enter. They are reported at the
	// end, unless they are claimed by then.
	detected   []detectedDirectory
	links      []location
	submodules submoduleCache

	// isProbe says that the search only looks for manifests, and that its results are thrown away.
	isProbe bool
	// recognized names the formats that recognized a file during a probe. They are not asked to load it.
	recognized []string
	// entriesLeft is how many more directory entries the search may list.
	entriesLeft int
}

// detectedDirectory is a directory that a format detected.
type detectedDirectory struct{ resolved, format string }

// batch holds recognized files by the name of their format. A format gets all the files
// of one directory together, because they may belong to one another.
type batch map[string][]resource.File

func newSearch(r *Reader, input resource.Input, claimed map[string]bool) *search {
	return &search{
		Reader: r, input: input, claimed: maps.Clone(claimed), entriesLeft: math.MaxInt,
		visited: map[string]bool{}, projects: map[string]bool{}, submodules: submoduleCache{},
	}
}

// run reads stdin and the named files before the named directories. Errors in a named file are
// always reported, which they would not be if the search of a directory came to it first.
func (s *search) run(ctx context.Context, stdin parsedFile, paths []string) {
	files := batch{}
	s.addFile(stdin, files)
	var directories []location
	for _, name := range paths {
		at, info, err := s.follow(path.Clean(name))
		if err == nil && !info.IsDir() && s.isProjectFile(at.path) {
			at, info, err = s.follow(path.Dir(at.path))
		}
		switch {
		case err != nil:
			s.Add(unreadable(s.Name(name), err))
		case !info.IsDir():
			s.visitFile(ctx, at, true, files)
		default:
			if format, found := s.detect(at.resolved); found != nil {
				s.loadDirectory(ctx, format, at)
			} else {
				directories = append(directories, at)
			}
		}
	}
	s.loadBatch(ctx, files)
	for _, directory := range directories {
		s.visitNamedDirectory(ctx, directory)
	}
	s.reportSkipped(ctx)
}

// isProjectFile reports whether a file is one by which a format detects its directory.
func (s *search) isProjectFile(file string) bool {
	_, files := s.detect(path.Dir(file))
	return slices.Contains(files, file)
}

func (s *search) follow(name string) (location, fs.FileInfo, error) {
	info, err := fs.Stat(s.FS, name)
	if err != nil {
		return location{}, nil, err
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return location{name, name}, info, nil // A link to a pipe may have no path to resolve to.
	}
	resolved, err := s.EvalSymlinks(name)
	return location{name, resolved}, info, err
}

// enter marks a file or a directory as visited, and reports whether it is still to be read.
func (s *search) enter(ctx context.Context, at location) bool {
	if s.visited[at.resolved] || s.stopped(ctx) {
		return false
	}
	s.visited[at.resolved] = true
	return true
}

func (s *search) stopped(ctx context.Context) bool {
	return ctx.Err() != nil || s.OverBudget() || s.entriesLeft < 0
}

// visitDirectory reads a directory's files before its subdirectories, because the files may claim them.
func (s *search) visitDirectory(ctx context.Context, directory location) {
	if !s.enter(ctx, directory) {
		return
	}
	entries, err := fs.ReadDir(s.FS, directory.resolved)
	if err != nil {
		s.Add(unreadable(s.Name(directory.path), err))
	} else if isEmpty(entries) {
		s.checkEmptyDirectory(directory)
	}
	s.entriesLeft -= len(entries)
	files := batch{}
	var subdirectories []location
	for _, entry := range entries {
		switch child := directory.child(entry.Name()); {
		case isICloudStub(entry.Name()):
			s.addUnreadPath(child.path, "iCloud has removed the file's contents from this disk").
				Advisef("download it")
		case strings.HasPrefix(entry.Name(), "."), entry.Name() == nodeModules, entry.Name() == ConfigFile:
		case entry.IsDir():
			subdirectories = append(subdirectories, child)
		case entry.Type()&fs.ModeSymlink != 0:
			s.visitLink(ctx, child.path, files)
		case !isManifestName(entry.Name()):
			// The file is not opened, but its name may be another deployer's, such as serverless.ts.
			reportOtherDeployer(&s.Set, resource.File{Name: s.Name(child.path)})
		case entry.Type().IsRegular():
			s.visitFile(ctx, child, false, files)
		default:
			s.addUnreadPath(child.path, errSpecialFile)
		}
	}
	s.loadBatch(ctx, files)
	for _, subdirectory := range subdirectories {
		s.visitSubdirectory(ctx, subdirectory)
	}
}

func (s *search) visitSubdirectory(ctx context.Context, directory location) {
	if s.claimed[directory.resolved] || s.visited[directory.resolved] {
		return
	}
	before := s.Len()
	switch format, found := s.detect(directory.resolved); {
	case found == nil:
		s.visitDirectory(ctx, directory)
	case format.Unnamed == nil && !s.isProbe:
		s.loadDirectory(ctx, format, directory)
	default:
		s.detected = append(s.detected, detectedDirectory{directory.resolved, format.Name})
	}
	if s.Len() > before {
		s.nonEmpty = append(s.nonEmpty, directory.resolved)
	}
}

// visitLink follows a link to a file. Like kubectl, it does not follow a link to a directory, which could lead anywhere.
func (s *search) visitLink(ctx context.Context, name string, files batch) {
	switch at, info, err := s.follow(name); {
	case err != nil:
		s.checkBrokenLink(name, err)
	case info.IsDir():
		s.links = append(s.links, at)
	case !isManifestName(name):
	case info.Mode().IsRegular():
		s.visitFile(ctx, at, false, files)
	default:
		s.addUnreadPath(name, errSpecialFile)
	}
}

func (s *search) visitFile(ctx context.Context, file location, named bool, files batch) {
	if !s.enter(ctx, file) {
		return
	}
	found := s.readManifest(ctx, file, named)
	// A probe may be looking at a function's own files, among which a placeholder is not its concern.
	if !found.isPlaceholder || !s.isProbe {
		s.addFile(found, files)
	}
}

// reportSkipped hands the detected directories that were not named to their formats, and
// then reports the links to directories.
func (s *search) reportSkipped(ctx context.Context) {
	byFormat := map[string][]string{}
	for _, directory := range s.detected {
		if !isWithin(s.claimed, directory.resolved) {
			byFormat[directory.format] = append(byFormat[directory.format], directory.resolved)
		}
	}
	for _, format := range s.formats {
		if dirs := byFormat[format.Name]; dirs != nil {
			s.Add(format.Unnamed(ctx, s.input, dirs))
		}
	}
	for _, link := range s.links {
		if !isWithin(s.claimed, link.resolved) && !s.visited[link.resolved] {
			s.reportDirectoryLink(ctx, link)
		}
	}
}

func (s *search) addUnreadPath(name string, cause any) *diag.Diagnostic {
	return s.AddUnread(diag.Position{File: s.Name(name)}, cause)
}

package devloop

import (
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/watch"
)

func (l *Loop) newWatcher() *watch.Watcher {
	return watch.New(l.loader.Disk.Root, filepath.Join(l.loader.Disk.Root, l.loader.WorkDir))
}

// watchAfterHooks starts the watch afresh, on all the files of the directories in which hooks have run. A hook
// does not say what it reads, and what it wrote during the load must not start the next one.
func (l *Loop) watchAfterHooks(dirs []string) {
	if len(dirs) == 0 {
		return
	}
	l.files.Close()
	l.files = l.newWatcher()
	files := l.files.FS()
	for _, dir := range dirs {
		// The watcher records each path that it is asked about, even one that cannot be read.
		_ = fs.WalkDir(files, dir, func(file string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.IsDir() && file != dir && (entry.Name() == "node_modules" || strings.HasPrefix(entry.Name(), ".")) {
				return fs.SkipDir
			}
			_, _ = fs.Lstat(files, file)
			return nil
		})
	}
}

package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
)

// A running sandbox leaves a private properties file in the user's cache
// folder. That is how its key gets around without being printed.
const announcements = "sandbox-*.wskprops"

func announcementFolder() (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "wskctl"), err
}

func announceSandbox(target openwhisk.Target) (path string, remove func(), err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("saving the sandbox's key: %w", err)
		}
	}()
	folder, err := announcementFolder()
	if err != nil {
		return "", nil, err
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", nil, err
	}
	file, err := os.CreateTemp(folder, announcements) // readable by the user alone
	if err != nil {
		return "", nil, err
	}
	remove = func() { os.Remove(file.Name()) }
	_, err = fmt.Fprintf(file, "APIHOST=%s\nAUTH=%s\n", target.Host, string(target.Key))
	if err := errors.Join(err, file.Close()); err != nil {
		remove()
		return "", nil, err
	}
	return file.Name(), remove, nil
}

// findSandbox returns the sandbox that started last. It ignores the
// environment, so that --dev can never reach another server.
func findSandbox() (openwhisk.Target, error) {
	var newest string
	var newestTime time.Time
	folder, _ := announcementFolder()
	entries, _ := os.ReadDir(folder) // no folder, no sandbox
	for _, entry := range entries {
		info, err := entry.Info()
		if matches, _ := filepath.Match(announcements, entry.Name()); matches && err == nil && info.ModTime().After(newestTime) {
			newest, newestTime = filepath.Join(folder, entry.Name()), info.ModTime()
		}
	}
	if newest == "" {
		return openwhisk.Target{}, errors.New("--dev found no sandbox; start one with wskctl dev or wskctl sandbox")
	}
	target, err := openwhisk.FindTarget(openwhisk.Settings{Config: newest}, openwhisk.Machine{
		Getenv:   func(string) string { return "" },
		ReadFile: os.ReadFile,
	})
	target.HostSource, target.KeySource = "--dev", "--dev"
	return target, err
}

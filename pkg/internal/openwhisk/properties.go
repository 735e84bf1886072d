package openwhisk

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/textfile"
)

// properties is a .wskprops file.
type properties struct {
	path   string
	values map[string]setting
}

// findProperties reads the file that the user named, which must exist, or the
// one in their home folder, which need not.
func findProperties(settings Settings, machine Machine) (properties, error) {
	file := first(setting{settings.Config, "--config"}, machine.variable("WSK_CONFIG_FILE"))
	named := file.value != ""
	if !named {
		if machine.Home == "" {
			return properties{}, nil
		}
		file = setting{filepath.Join(machine.Home, ".wskprops"), "the home folder"}
	}
	data, err := machine.read(file)
	if !named && errors.Is(err, fs.ErrNotExist) {
		return properties{path: file.value}, nil
	}
	if err != nil {
		return properties{}, err
	}
	return parseProperties(file.value, data)
}

// parseProperties reads KEY=VALUE lines. Its errors quote nothing, as any line may hold a key.
func parseProperties(path string, data []byte) (properties, error) {
	text, err := textfile.Normalize(data)
	if err != nil {
		return properties{}, fmt.Errorf("%s: %w; save it as UTF-8", path, err)
	}
	file := properties{path, map[string]setting{}}
	for i, line := range strings.Split(string(text), "\n") {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		name, value, found := strings.Cut(strings.TrimPrefix(line, "export "), "=")
		value, closed := unquote(strings.TrimSpace(value))
		if !found || !closed {
			return properties{}, fmt.Errorf("%s:%d: this line is no setting; write NAME=value, with any quote closed", path, i+1)
		}
		name = strings.ToUpper(strings.TrimSpace(name))
		file.values[name] = setting{value, fmt.Sprintf("%s in %s:%d", name, path, i+1)}
	}
	return file, nil
}

// unquote takes off quotes and a trailing comment.
func unquote(value string) (text string, closed bool) {
	if strings.HasPrefix(value, `"`) || strings.HasPrefix(value, "'") {
		text, rest, closed := strings.Cut(value[1:], value[:1])
		rest = strings.TrimSpace(rest)
		return text, closed && (rest == "" || rest[0] == '#')
	}
	text, _, _ = strings.Cut(value, "#")
	return strings.TrimSpace(text), true
}

package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/textfile"
)

// properties is a .wskprops file.
type properties struct {
	path   string
	values map[string]setting
	// skipNotice names the last line that was not a setting, for the error about a missing one.
	skipNotice string
}

// findProperties reads the file that the user named, which must exist, or the
// one in their home directory, which need not.
func findProperties(flag string, env Environment) (properties, error) {
	file := cmp.Or(newSetting(flag, "--config"), env.variable("WSK_CONFIG_FILE"))
	named := file.value != ""
	if !named {
		if env.Home == "" {
			return properties{}, nil
		}
		file = setting{filepath.Join(env.Home, ".wskprops"), "the home directory"}
	}
	data, err := env.read(file)
	if !named && errors.Is(err, fs.ErrNotExist) {
		return properties{path: file.value}, nil
	}
	if err != nil {
		return properties{}, err
	}
	return parseProperties(file.value, data)
}

// parseProperties reads NAME=value lines, and skips all others as wsk does. Its
// errors quote nothing, as any line may hold a key.
func parseProperties(path string, data []byte) (properties, error) {
	text, err := textfile.Normalize(data)
	if err != nil && !bytes.ContainsRune(data, 0) {
		// A comment in another encoding does not stop wsk.
		text, err = textfile.Normalize(bytes.ToValidUTF8(data, []byte("?")))
	}
	if err != nil {
		return properties{}, fmt.Errorf("%s: %w; save it as UTF-8", path, err)
	}
	file := properties{path: path, values: map[string]setting{}}
	for i, line := range strings.Split(string(text), "\n") {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		name, value, found := strings.Cut(strings.TrimPrefix(line, "export "), "=")
		if !found {
			file.skipNotice = fmt.Sprintf(" (%s:%d is not NAME=value, and was skipped)", path, i+1)
			continue
		}
		name = strings.ToUpper(strings.TrimSpace(name))
		if !slices.Contains([]string{"APIHOST", "AUTH", "CERT", "KEY", gatewayTokenSetting}, name) {
			continue
		}
		value, closed := unquote(strings.TrimSpace(value))
		if !closed {
			return properties{}, fmt.Errorf("%s:%d: the value of %s has a quote that does not end it; "+
				"write NAME=value, with any quote closed", path, i+1, name)
		}
		file.values[name] = newSetting(value, fmt.Sprintf("%s in %s:%d", name, path, i+1))
	}
	return file, nil
}

// unquote removes the quotes and a trailing comment.
func unquote(value string) (text string, closed bool) {
	if strings.HasPrefix(value, `"`) || strings.HasPrefix(value, "'") {
		text, rest, closed := strings.Cut(value[1:], value[:1])
		rest = strings.TrimSpace(rest)
		return text, closed && (rest == "" || rest[0] == '#')
	}
	text, _, _ = strings.Cut(value, "#")
	return strings.TrimSpace(text), true
}

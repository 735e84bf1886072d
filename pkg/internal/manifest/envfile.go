package manifest

import (
	"io"
	"regexp"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
	"github.com/wskctl/wskctl/pkg/internal/textfile"
)

var (
	envAssignment = regexp.MustCompile(`^[ \t]*(?:export[ \t]+)?([\pL\pN_.-]+)[ \t]*=`)
	envComment    = regexp.MustCompile(`[ \t]#`)
	envQuoted     = regexp.MustCompile(`(?s)^[ \t]*(?:'([^']*)'|"((?:[^"\\]|\\.)*)")[ \t]*(?:#[^\n]*)?(?:\n|$)`)
)

// EnvFile is a file of NAME=value lines.
type EnvFile struct {
	// Name is the file as messages call it.
	Name      string
	Variables map[string]Variable
	Problems  entity.Problems
}

// Variable is one assignment in an EnvFile.
type Variable struct {
	Value string
	Line  int
}

// ReadEnvFile reads an env file. It does so by hand because the usual libraries
// expand $NAME, drop backslashes, and quote the file in their errors.
func (r *Reader) ReadEnvFile(file string) *EnvFile {
	env := &EnvFile{Name: r.Name(file), Variables: map[string]Variable{}}
	data, err := r.readBounded(file)
	if err != nil {
		env.Problems.Errorf(env.At(0), "the env file cannot be read: %v; check the path and its permissions", tree.Cause(err))
	} else if len(data) > MaxFileSize {
		env.Problems.Errorf(env.At(1), "the env file is larger than %d MiB; check that it is the right file", MaxFileSize>>20)
	} else if text, err := textfile.Normalize(data); err != nil {
		env.Problems.Errorf(env.At(firstBinaryLine(data)), notTextMessage)
	} else {
		env.parse(string(text))
	}
	return env
}

func (r *Reader) readBounded(file string) ([]byte, error) {
	contents, err := r.tree.Open(file)
	if err != nil {
		return nil, err
	}
	defer contents.Close()
	return io.ReadAll(io.LimitReader(contents, MaxFileSize+1))
}

// At is a line of the file.
func (f *EnvFile) At(line int) entity.Position { return entity.Position{File: f.Name, Line: line} }

func (f *EnvFile) parse(text string) {
	for line := 1; text != ""; {
		rest := f.parseStatement(strings.TrimPrefix(text, "\uFEFF"), line)
		line += strings.Count(text[:len(text)-len(rest)], "\n")
		text = rest
	}
}

// parseStatement reads the line or the assignment at the start of text, and
// returns what follows. A later assignment replaces an earlier one, as in a shell.
func (f *EnvFile) parseStatement(text string, line int) (rest string) {
	first, rest, _ := strings.Cut(text, "\n")
	if trimmed := strings.TrimSpace(first); trimmed == "" || trimmed[0] == '#' {
		return rest
	}
	assignment := envAssignment.FindStringSubmatch(first)
	if assignment == nil {
		f.Problems.Errorf(f.At(line), "the line is no assignment; write NAME=value, with quotes around a value of several lines")
		return rest
	}
	name, value := assignment[1], first[len(assignment[0]):]
	if start := strings.TrimLeft(value, " \t"); !strings.HasPrefix(start, `"`) && !strings.HasPrefix(start, "'") {
		f.Variables[name] = Variable{strings.TrimSpace(envComment.Split(value, 2)[0]), line}
		return rest
	}
	text = text[len(assignment[0]):]
	quoted := envQuoted.FindStringSubmatch(text)
	if quoted == nil {
		f.Problems.Errorf(f.At(line), "the value's quote is not closed, or text follows it; put one pair of quotes around the whole value")
		return "" // what follows may be the rest of the value
	}
	f.Variables[name] = Variable{quoted[1] + unescape(quoted[2]), line}
	return text[len(quoted[0]):]
}

// unescape reads text from between double quotes. Other backslashes stay.
func unescape(text string) string {
	return strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\"`, `"`, `\$`, `$`, `\\`, `\`).Replace(text)
}

package manifest

import (
	"bytes"
	"io"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/manifest/dotenv"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
	"github.com/wskctl/wskctl/pkg/internal/textfile"
)

// EnvFile is a file of variables.
type EnvFile = dotenv.File

// ReadEnvFileAs reads an env file as the deployer with that syntax would.
func (r *Reader) ReadEnvFileAs(file string, syntax resource.EnvSyntax) *EnvFile {
	env := &EnvFile{Name: r.Name(file)}
	data, err := readBounded(r.Tree, file)
	if err != nil {
		env.Diagnostics.Errorf(kit.ReadErrorCode(err), env.At(0), "the env file cannot be read: %v", tree.Cause(err)).
			Advisef("check the path and its permissions")
		return env
	}
	return ParseEnvFile(env.Name, data, syntax)
}

// ParseEnvFile is ReadEnvFileAs for contents that are at hand. The name is for messages.
func ParseEnvFile(name string, data []byte, syntax resource.EnvSyntax) *EnvFile {
	env := &EnvFile{Name: name}
	if len(data) > MaxFileSize {
		env.Diagnostics.Errorf(diag.TooLarge, env.At(1), "the env file is larger than %d MiB", MaxFileSize>>20).
			Advisef("check that it is the right file")
		return env
	}
	if err := textfile.Placeholder(data); err != nil {
		env.Diagnostics.Errorf(diag.Unreadable, env.At(1), "%v", err)
		return env
	}
	text, err := textfile.Normalize(data)
	if err == nil {
		return dotenv.Parse(env.Name, text, syntax)
	}
	if syntax == resource.NativeEnv || bytes.IndexByte(data, 0) >= 0 {
		env.Diagnostics.Errorf(diag.Unreadable, env.At(firstBinaryLine(data)), "%v", notTextError(0, nil))
		return env
	}
	// Other deployers accept a comment in another encoding. Parse still refuses a value in one.
	return dotenv.Parse(env.Name, bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), syntax)
}

// readBounded reads at most one byte more than MaxFileSize, so that the caller can tell a file that is too large.
func readBounded(t tree.Tree, file string) ([]byte, error) {
	contents, err := t.Open(file)
	if err != nil {
		return nil, err
	}
	defer contents.Close()
	return io.ReadAll(io.LimitReader(contents, MaxFileSize+1))
}

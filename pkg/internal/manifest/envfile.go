package manifest

import (
	"io"

	"github.com/wskctl/wskctl/pkg/internal/manifest/dotenv"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
	"github.com/wskctl/wskctl/pkg/internal/textfile"
)

// EnvFile is a file of variables.
type EnvFile = dotenv.File

// ReadEnvFile reads an env file.
func (r *Reader) ReadEnvFile(file string) *EnvFile {
	env := &EnvFile{Name: r.Name(file)}
	data, err := r.readBounded(file)
	if err != nil {
		env.Problems.Errorf(env.At(0), "the env file cannot be read: %v; check the path and its permissions", tree.Cause(err))
	} else if len(data) > MaxFileSize {
		env.Problems.Errorf(env.At(1), "the env file is larger than %d MiB; check that it is the right file", MaxFileSize>>20)
	} else if text, err := textfile.Normalize(data); err != nil {
		env.Problems.Errorf(env.At(firstBinaryLine(data)), notTextMessage)
	} else {
		return dotenv.Parse(env.Name, text)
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

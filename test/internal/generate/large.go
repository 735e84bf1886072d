package generate

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
)

// Shape is the form of a large function's code.
type Shape string

// These are the forms that a large function's code can take.
const (
	Zips        Shape = "zip files"
	Directories Shape = "directories"
	Scripts     Shape = "text files"
)

// Large is a project of functions f0, f1… that each hold Size bytes of their own random data.
type Large struct {
	Functions, Size int
	Shape           Shape
	// Edition picks the data.
	Edition byte
}

// Write puts generated.yaml and the code in directory.
func (l Large) Write(directory string) error {
	var manifest strings.Builder
	random := rand.NewChaCha8([32]byte{l.Edition})
	data := make([]byte, l.Size)
	for i := range l.Functions {
		// ChaCha8.Read never fails.
		_, _ = random.Read(data)
		path, err := l.writeCode(directory, fmt.Sprintf("src/f%d", i), data)
		if err != nil {
			return err
		}
		manifest.WriteString(document("Function", "f", i, fmt.Sprintf("runtime: 'nodejs:default', code: {path: %s}", path)))
	}
	return writeFile(directory, "generated.yaml", []byte(manifest.String()))
}

func (l Large) writeCode(directory, stem string, data []byte) (path string, err error) {
	const index = "exports.main = () => ({});\n"
	files := map[string][]byte{"index.js": []byte(index), "data.bin": data}
	switch l.Shape {
	case Scripts:
		script := fmt.Appendf(nil, "%sconst data = \"%s\";\n", index, base64.StdEncoding.EncodeToString(data[:len(data)/4*3]))
		return stem + ".js", writeFile(directory, stem+".js", script)
	case Zips:
		archive, err := store(files)
		if err != nil {
			return "", err
		}
		return stem + ".zip", writeFile(directory, stem+".zip", archive)
	default:
		for name, contents := range files {
			if err := writeFile(directory, stem+"/"+name, contents); err != nil {
				return "", err
			}
		}
		return stem, nil
	}
}

func store(files map[string][]byte) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, contents := range files {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(contents); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}

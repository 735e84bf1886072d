package savedplan

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/stored"
)

const (
	testKey = entity.Key("uuid:0123456789abcdef")
	golden  = "testdata/format-1.plan"
	script  = "function main() { return {} }\n"
	binary  = "\x00\x01\xff"
)

func function(name string, code *entity.Code) *entity.Entity {
	return &entity.Entity{Kind: entity.Function, Name: entity.Name{Base: name}, Exec: entity.Exec{Runtime: "nodejs:default", Code: code}}
}

// sample sets every field of a document.
func sample() (Document, []*entity.Code) {
	code := []*entity.Code{entity.NewCode([]byte(script), false), entity.NewCode([]byte(binary), true)}
	pay := function("pr1-pay", code[0])
	pay.Parameters = entity.Values{
		"token": {JSON: `"hunter2"`, Secret: true, Source: &entity.ValueSource{Kind: "Secret", Name: "payments", Key: "token"}},
	}
	return Document{
		Created: time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC), Host: "https://whisk.example.com", Namespace: "guest",
		Project: "pr1-shop", Prefix: "pr1-", Commit: "0123abc", Dirty: true,
		Options: Options{
			Prune: true, Partial: true, Refresh: true, Adopt: true, AdoptFrom: "old", ForceFeeds: true, SkipUnsupported: true,
			Predecessors: []Predecessor{{Tool: "wskdeploy", Annotation: "whisk-managed", Field: "projectName"}},
		},
		Changes: []Change{{Action: "update", Kind: "Function", Name: "pr1-pay", Fields: []string{"code"}, HMAC: "12"}},
		Entities: []Entity{
			{
				Entity: stored.NewEntity(pay), Secrets: map[string]Secret{"parameters.token": {HMAC: "34", Kept: true}},
				SecretsHMAC: "56", Unsigned: []string{"parameters.token"},
			},
			{Entity: stored.NewEntity(function("pr1-binary", code[1]))},
			{Entity: stored.NewEntity(function("pr1-unchanged", entity.NewCode([]byte("// unchanged\n"), false)))},
		},
	}, code
}

func readGolden(t testing.TB) []byte {
	data, err := os.ReadFile(golden)
	require.NoError(t, err)
	return data
}

func tempFile(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "saved.plan")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

func codeOf(t *testing.T, e *entity.Entity) (string, error) {
	var out strings.Builder
	err := e.Exec.Code.Write(t.Context(), &out)
	return out.String(), err
}

// The file is a plan as users have saved it. If this fails, change the code, not the file.
func TestFormat1IsPinned(t *testing.T) {
	document, code := sample()
	var written bytes.Buffer
	require.NoError(t, write(t.Context(), &written, testKey, document, slices.Concat(code, code)))
	assert.Equal(t, string(readGolden(t)), written.String())
	assert.NotContains(t, written.String(), "hunter2")

	f, err := ReadFile(t.Context(), golden, testKey)
	require.NoError(t, err)
	document.Code = f.Code
	assert.Equal(t, document, f.Document)
	assert.Equal(t, script, f.Desired[0].Exec.Code.Text)
	for i, want := range []string{script, binary} {
		got, err := codeOf(t, f.Desired[i])
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err = codeOf(t, f.Desired[2])
	assert.ErrorContains(t, err, "the saved plan lacks the code")
}

func TestNoByteCanBeChangedOrCutOff(t *testing.T) {
	whole := readGolden(t)
	check := func(data []byte) error {
		_, err := verify(t.Context(), "saved.plan", io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), testKey)
		return err
	}
	require.NoError(t, check(whole))
	for i := range whole {
		changed := slices.Clone(whole)
		changed[i] ^= 1
		require.Error(t, check(changed), "byte %d", i)
		require.Equal(t, diag.InvalidPlan, diag.FromError(check(whole[:i])).Code, "%d bytes", i)
	}
}

func TestAFileThatCannotBeUsedSaysWhy(t *testing.T) {
	whole := string(readGolden(t))
	for name, c := range map[string]struct{ text, want string }{
		"empty":           {"", "is not a saved plan"},
		"JSON output":     {`{"version": 1, "changes": []}`, "is not a saved plan"},
		"byte order mark": {"\uFEFF" + whole, "copy it only as a binary file"},
		"CRLF":            {strings.ReplaceAll(whole, "\n", "\r\n"), "copy it again as a binary file"},
		"cut off":         {whole[:len(whole)/2], "is damaged: its end is cut off"},
		"added to":        {whole + "\n", "is damaged: its end is cut off or changed"},
		"edited":          {strings.Replace(whole, "guest", "other", 1), "it has been changed since it was saved"},
		"newer":           {"wskctl-plan 2 anything\n", "has the format 2, and this wskctl reads only up to 1; upgrade wskctl"},
	} {
		_, err := ReadFile(t.Context(), tempFile(t, []byte(c.text)), testKey)
		require.Error(t, err, name)
		assert.Equal(t, diag.InvalidPlan, diag.FromError(err).Code, name)
		assert.Contains(t, diag.FromError(err).Message(), c.want, name)
	}
	_, err := ReadFile(t.Context(), golden, "other:key")
	require.ErrorContains(t, err, "was made with another key")
	_, err = ReadFile(t.Context(), t.TempDir(), testKey)
	assert.ErrorContains(t, err, "is not a regular file")
}

func TestAPlanPastTheLimitIsRefused(t *testing.T) {
	path := tempFile(t, readGolden(t))
	require.NoError(t, os.Truncate(path, MaxSize+1))
	_, err := ReadFile(t.Context(), path, testKey)
	assert.Equal(t, diag.TooLarge, diag.FromError(err).Code)

	_, err = (&limitedWriter{w: io.Discard, left: 2}).Write([]byte("abc"))
	assert.Equal(t, diag.TooLarge, diag.FromError(err).Code)
}

func TestCodeIsNotTakenFromAFileThatWasReplaced(t *testing.T) {
	whole := readGolden(t)
	path := tempFile(t, whole)
	f, err := ReadFile(t.Context(), path, testKey)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, bytes.Replace(whole, []byte("return {}"), []byte("return []"), 1), 0o600))
	_, err = codeOf(t, f.Desired[0])
	assert.ErrorContains(t, err, "has changed since it was read")
}

func TestAFailedSaveLeavesTheEarlierPlan(t *testing.T) {
	path := tempFile(t, readGolden(t))
	document, code := sample()
	code[1].Write = func(context.Context, io.Writer) error { return errors.New("a file has changed") }
	require.ErrorContains(t, WriteFile(t.Context(), path, testKey, document, code), "a file has changed")

	entries, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	assert.Len(t, entries, 1)
	_, err = ReadFile(t.Context(), path, testKey)
	assert.NoError(t, err)
}

// signed returns a file that has a valid HMAC, whatever its document holds.
func signed(t *testing.T, document string) []byte {
	var file bytes.Buffer
	fmt.Fprintf(&file, "%s%d %s\n", stored.PlanMagic, Format, testKey.Fingerprint())
	archive := zip.NewWriter(&file)
	archive.SetOffset(int64(file.Len()))
	for _, entry := range [][2]string{{"code/1", script}, {"code/2", binary}, {documentPath, document}} {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: entry[0]})
		require.NoError(t, err)
		_, err = io.WriteString(w, entry[1])
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return withTrailer(file.Bytes())
}

func withTrailer(data []byte) []byte {
	mac := newMAC(testKey)
	mac.Write(data)
	return fmt.Appendf(slices.Clone(data), "%s%x\n", trailerStart, mac.Sum(nil))
}

func TestASignedFileMustStillMakeSense(t *testing.T) {
	const a = `{"kind": "Package", "name": "a"}`
	for document, want := range map[string]string{
		`[]`: "reading plan.json",
		`{"project": "shop", "options": {"prune": true}}`:                       "it declares no project",
		`{"project": "shop", "entities": [` + a + `,` + a + `]}`:                "it declares package a twice",
		`{"project": "shop", "entities": [{"kind": "Thing"}]}`:                  "unknown kind",
		`{"project": "shop", "code": {"sha256:1": {"path": "../../etc/file"}}}`: "it lacks",
	} {
		_, err := ReadFile(t.Context(), tempFile(t, signed(t, document)), testKey)
		assert.ErrorContains(t, err, want)
	}
}

// FuzzReadFile signs its input too, both as a file and as a document, to get past the HMAC.
func FuzzReadFile(f *testing.F) {
	whole := readGolden(f)
	document, _ := sample()
	f.Add(whole[:len(whole)-trailerSize])
	f.Add([]byte(entity.Encode(document)))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, file := range [][]byte{data, withTrailer(data), signed(t, string(data))} {
			read, err := ReadFile(t.Context(), tempFile(t, file), testKey)
			if err != nil {
				require.NotEqual(t, diag.Failed, diag.FromError(err).Code)
				continue
			}
			require.Len(t, read.Desired, len(read.Entities))
			for _, e := range read.Desired {
				require.NotEmpty(t, entity.NewMark(e, entity.Owner{}, testKey).Digest)
			}
		}
	})
}

// zeros is endless.
type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

// BenchmarkLargeCode saves, verifies and reads back forty functions of 20 MB. It reports the memory
// that is allocated as a share of the code's size.
func BenchmarkLargeCode(b *testing.B) {
	const functions, size = 40, 20_000_000
	document := Document{Project: "shop"}
	var code []*entity.Code
	for i := range functions {
		code = append(code, &entity.Code{Digest: fmt.Sprint("files:", i), Binary: true, Write: func(_ context.Context, w io.Writer) error {
			_, err := io.CopyN(w, zeros{}, size)
			return err
		}})
		document.Entities = append(document.Entities, Entity{Entity: stored.NewEntity(function(fmt.Sprint("f", i), code[i]))})
	}
	path := filepath.Join(b.TempDir(), "large.plan")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for b.Loop() {
		require.NoError(b, WriteFile(b.Context(), path, testKey, document, code))
		f, err := ReadFile(b.Context(), path, testKey)
		require.NoError(b, err)
		for _, e := range f.Desired {
			require.NoError(b, e.Exec.Code.Write(b.Context(), io.Discard))
		}
	}
	runtime.ReadMemStats(&after)
	b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/float64(b.N)/(functions*size), "allocated/code")
}

package openwhisk

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

func TestDivertCodeSplitsNoEscape(t *testing.T) {
	const escaped, text = `\ud83d\ude00\\u00e9\u00e9é😀\"\\\n`, "😀\\u00e9éé😀\"\\\n"
	for shift := range len(escaped) + 1 {
		padding := "plain, then é" + strings.Repeat("x", pieceSize-len("é")-shift)
		var code bytes.Buffer
		rest, err := extractCode(strings.NewReader(`{"code":"a","exec":{"x":{"code":"b"},"code" : "`+padding+escaped+`","kind":"k"}}`), -1, &code)
		require.NoError(t, err)
		assert.JSONEq(t, `{"code":"a","exec":{"x":{"code":"b"},"code":"","kind":"k"}}`, string(rest))
		assert.Equal(t, text, strings.TrimPrefix(code.String(), padding), "shifted by %d", shift)
	}
}

func FuzzExtractCodeDecodesAsEncodingJSONDoes(f *testing.F) {
	for _, seed := range []string{
		`plain`, `\"\\\/\b\f\n\r\t`, `\u00e9\uD83D\uDE00é😀`, `\ud83d`, `\ud83dx`, `\ud83d\"\ude00`, `\ud83d\u0041`, `\ude00\ud83d\ude00`,
		"\xff", "\xf0\x9f", "\n", `\x`, `\u12`, `\u+123`, `\`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, quoted string) {
		var want string
		wantErr := json.Unmarshal([]byte(`"`+quoted+`"`), &want)
		answer := `{"exec":{"code":"` + quoted + `"}}`
		for _, reader := range []io.Reader{strings.NewReader(answer), iotest.OneByteReader(strings.NewReader(answer))} {
			var code bytes.Buffer
			rest, err := extractCode(reader, int64(len(answer)), &code)
			if wantErr == nil {
				require.NoError(t, err)
				assert.Equal(t, want, code.String())
				assert.JSONEq(t, `{"exec":{"code":""}}`, string(rest))
			} else if !strings.Contains(quoted, `"`) {
				require.Error(t, err)
			}
		}
	})
}

func TestDivertCodeLeavesOtherAnswersAlone(t *testing.T) {
	for _, answer := range []string{``, `<html>`, `[1]`, `{"error":"no"}`, `{"exec":{"kind":"sequence"}}`, `{"exec":{"code":null}}`} {
		var code bytes.Buffer
		rest, err := extractCode(strings.NewReader(answer), -1, &code)
		require.NoError(t, err)
		assert.Equal(t, answer, string(rest))
		assert.Zero(t, code.Len())
	}
}

func TestDownloadStartsOverWhenCutOff(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		answer := `{"name":"f","namespace":"guest","exec":{"kind":"nodejs:20","code":"whole"}}`
		if calls.Add(1) == 1 {
			answer = `{"exec":{"code":"` + strings.Repeat("x", 3*pieceSize)
		}
		_, _ = io.WriteString(w, answer)
	}))
	defer server.Close()
	client, err := New(Target{Host: server.URL, Key: "uuid:password"}, Options{Backoff: time.Millisecond})
	require.NoError(t, err)
	defer client.Close()
	spool, err := os.Create(filepath.Join(t.TempDir(), "spool"))
	require.NoError(t, err)
	defer spool.Close()

	live, err := client.Download(t.Context(), entity.Name{Base: "f"}, spool)
	require.NoError(t, err)
	assert.Equal(t, "nodejs:20", live.Exec.Runtime)
	code, err := os.ReadFile(spool.Name())
	require.NoError(t, err)
	assert.Equal(t, "whole", string(code))
}

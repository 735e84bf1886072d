package source_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/source"
)

func TestArtifactCannotWriteOutsideItsCheckout(t *testing.T) {
	outside := t.TempDir()
	for intent, headers := range map[string][]tar.Header{
		"a path upwards":   {{Name: "../escaped"}},
		"an absolute path": {{Name: outside + "/escaped"}},
		"through a link":   {{Name: "link", Typeflag: tar.TypeSymlink, Linkname: outside}, {Name: "link/escaped"}},
		"over a link":      {{Name: "link", Typeflag: tar.TypeSymlink, Linkname: outside + "/escaped"}, {Name: "link"}},
		"a hard link":      {{Name: "link", Typeflag: tar.TypeLink, Linkname: outside + "/escaped"}},
	} {
		var artifact bytes.Buffer
		compressed := gzip.NewWriter(&artifact)
		archive := tar.NewWriter(compressed)
		for _, header := range headers {
			require.NoError(t, archive.WriteHeader(&header))
		}
		require.NoError(t, errors.Join(archive.Close(), compressed.Close()))
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, artifact.String()) })

		temp := t.TempDir()
		_, err := source.NewFetcher(source.Options{TempDir: temp}).FetchArtifact(t.Context(), url, fmt.Sprintf("sha256:%x", sha256.Sum256(artifact.Bytes())))
		require.ErrorContains(t, err, "unpacking the artifact", intent)
		for _, dir := range []string{outside, temp} {
			left, err := os.ReadDir(dir)
			require.NoError(t, err)
			assert.Empty(t, left, intent)
		}
	}
}

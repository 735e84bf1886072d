package aio_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/wskctl/wskctl/pkg/internal/manifest/aio"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"", "{", `{"a": {"b": 1}}`, "{\n  # c\n  a: {b: text\n}\n}", "a: {b: 1}", "{a: '''\n", "{a: 1e999}", "- 1"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		root, err := aio.Parse(text)
		_, set := (&aio.Layer{Root: root}).Get("a.b")
		assert.False(t, set && err != nil, "a broken file has no settings")
	})
}

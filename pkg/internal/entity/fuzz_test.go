package entity_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

func FuzzName(f *testing.F) {
	for _, seed := range []string{"x", "pkg/x", "/ns/pkg/x", "/_/x", "a b@c.d&e", "//", "/ns", "a/b/c", "é", "x "} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range []entity.Kind{entity.Function, entity.Trigger} {
			name, err := entity.ParseName(kind, text)
			if err != nil {
				continue
			}
			require.NoError(t, entity.CheckSegment(name.Base))
			again, err := entity.ParseName(kind, name.String())
			require.NoError(t, err)
			require.Equal(t, name, again)
		}
	})
}

func FuzzMark(f *testing.F) {
	for _, seed := range []string{
		`{"format":1,"entity":"p/f","manager":"cli","project":"shop","version":"0.0.1","written":"2026-01-31T12:00:00Z","digest":"d"}`,
		`{"format":1,"entity":"p/f","manager":"m","limits":{"memory":1},"feeds":[{"name":"/a/b/c"}],"parent":{"name":"p"},"secrets":{"names":["a"]}}`,
		`{"format":2,"entity":"p/f","manager":"cli","version":[]}`, `{"format":1,"entity":"other"}`, `null`, `"text"`,
		`{"format":1,"entity":"p/f","manager":"m","feeds":[{}],"parent":{"orphan":true}}`,
		`{"format":1,"entity":"p/f","manager":"m","parent":{"orphan":true}}`,
	} {
		f.Add(seed)
	}
	name := entity.Name{Package: "p", Base: "f"}
	f.Fuzz(func(t *testing.T, text string) {
		mark := entity.ParseMark(name, entity.JSON(text))
		if mark == nil {
			return
		}
		require.Equal(t, name, mark.Entity)
		// A pending mark is the live one, written back.
		again := entity.ParseMark(name, mark.JSON())
		require.NotNil(t, again, mark.JSON())
		require.Equal(t, mark.JSON(), again.JSON())
	})
}

func FuzzCanonicalJSON(f *testing.F) {
	for _, seed := range []string{`{"b":1.0,"a":[-0,1e3,"\u00e9<"]}`, `123456789012345678901234567890`, `1e400`, `"\ud800"`, `{`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		value, err := entity.ParseJSON(text)
		if err != nil {
			return
		}
		again, err := entity.ParseJSON([]byte(value))
		require.NoError(t, err)
		require.Equal(t, value, again)
	})
}

func FuzzVersion(f *testing.F) {
	for _, seed := range []string{"1", "1.2", "01.2.3", "0.0.0", "1.2.3.4", "1.0.2147483647", "-1", "v1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		next, err := entity.NormalizeVersion(entity.NextVersion(text))
		require.NoError(t, err, "whatever the server holds, the next version is one that it takes")
		if version, err := entity.NormalizeVersion(text); err == nil {
			again, _ := entity.NormalizeVersion(version)
			require.Equal(t, version, again)
			require.NotEqual(t, version, next)
		}
	})
}

package project_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/project"
)

func TestLookupNeedsNoManifests(t *testing.T) {
	lookup := project.NewLookup(project.Options{WorkDir: ".", FS: fstest.MapFS{
		".env":     {Data: []byte("GITHUB_TOKEN=one\nPORT=80\n")},
		".env.all": {Data: []byte("user=ann\n")},
	}})
	for source, want := range map[entity.Source]entity.Values{
		{Kind: "Secret", Name: "github", Key: "token", As: "accessToken"}:   {"accessToken": {JSON: `"one"`, Secret: true}},
		{Kind: "Secret", Name: "all"}:                                       {"user": {JSON: `"ann"`, Secret: true}},
		{Kind: entity.SourceVariable, Name: "PORT", As: "port", JSON: true}: {"port": {JSON: "80", Secret: true}},
	} {
		values, err := lookup(t.Context(), source)
		require.NoError(t, err)
		for name, value := range values {
			assert.Contains(t, value.Source.Place, ".env")
			value.Source = nil
			values[name] = value
		}
		assert.Equal(t, want, values)
	}
	for source, want := range map[entity.Source]string{
		{Kind: "Secret", Name: "github", Key: "other"}:                  "GITHUB_OTHER",
		{Kind: "Secret", Name: "/../all"}:                               "no valid reference",
		{Kind: entity.SourceVariable, Name: "UNSET"}:                    "the variable UNSET is not set",
		{Kind: entity.SourceVariable, Name: "GITHUB_TOKEN", JSON: true}: "not valid JSON",
	} {
		_, err := lookup(t.Context(), source)
		require.Error(t, err)
		assert.Contains(t, diag.FromError(err).Message(), want)
		assert.NotContains(t, diag.FromError(err).Message(), "inputs")
	}
}

package release_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// The files in testdata are what users have stored. Add a file for a new format, and never change one.

var shop = entity.Owner{Project: "shop", Manager: entity.ManagerCLI}

func sampleHeader() release.Header {
	return release.Header{
		Format: 1, Run: "RUN", Locked: true, Unrecorded: true, Limit: 10, Keeps: []int{6, 4}, RolledBack: []int{6},
		Release: release.Release{
			Number: 7, Time: time.Date(2030, 1, 31, 9, 0, 0, 0, time.UTC), Result: release.RolledBack, Restores: 4,
			Info:   release.Info{Author: "on call", Commit: "0123abc", Dirty: true, Message: "back to <4>", Attempt: "attempt"},
			Totals: release.Totals{Create: 1, Update: 2, Delete: 3, Unchanged: 4, Failed: 5, Skipped: 6},
		},
	}
}

func sampleBody() *release.Body {
	function := &entity.Entity{
		Kind: entity.Function, Name: entity.Name{Package: "shop", Base: "pay"},
		Exec: entity.Exec{Runtime: "nodejs:default", Code: entity.NewCode([]byte("// code\n"), false)},
		Parameters: entity.Values{
			"currency": {JSON: `"EUR"`},
			"token":    {JSON: `"hunter2"`, Secret: true, Source: &entity.ValueSource{Kind: entity.SourceVariable, Name: "TOKEN"}},
		},
	}
	adopted := release.NewEntry(&entity.Entity{Kind: entity.Trigger, Name: entity.Name{Base: "paid"}}, nil)
	adopted.Problem = "its feed does not answer READ"
	return &release.Body{
		Format: 1, Run: "RUN",
		Entities: []release.Entry{release.NewEntry(function, new(entity.NewMark(function, shop, "key")))},
		Changes:  []release.Change{{Action: "update", Status: "failed", Kind: entity.Function, Name: "shop/pay", Fields: []string{"code"}}},
		Adopted:  []release.Adoption{{Release: 6, Entity: adopted}},
	}
}

func golden(t testing.TB, name string) string {
	text, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(text)
}

func compress(text string) []byte {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return compressed.Bytes()
}

// row is a function of the history as a listing shows it.
func row(name entity.Name, annotation, header string) *entity.Live {
	return &entity.Live{
		Entity: entity.Entity{Kind: entity.Function, Name: name, Annotations: entity.Values{annotation: {JSON: entity.JSON(header)}}},
		Mark:   &entity.Mark{Format: 1, Entity: name, Owner: entity.Owner{Manager: "wskctl history"}},
	}
}

func TestNamesStayAsTheyAre(t *testing.T) {
	names := release.NamesOf(shop)
	assert.Equal(t, "wskctl.shop.f3088f6f8a44.release.7", names.Record(7).String())
	assert.Equal(t, "wskctl.shop.f3088f6f8a44.code.f39161b5be136e0b0c6b5889.2", names.CodePart("sha256:00", 2).String())

	inCluster := entity.Owner{Project: "shop", Manager: "k8s:default/team/Project/shop"}
	assert.Equal(t, "wskctl.k8s-default-team-Project-shop.85954ed4b0b1.release.1", release.NamesOf(inCluster).Record(1).String())
	inCluster.Project = "renamed"
	assert.Equal(t, "wskctl.k8s-default-team-Project-shop.85954ed4b0b1.release.1", release.NamesOf(inCluster).Record(1).String())
}

func TestAnyProjectHasValidNamesOfItsOwn(t *testing.T) {
	seen := map[entity.Name]bool{}
	for _, project := range []string{"a b", "a/b", "a.b", "ä", "ö", strings.Repeat("x", 300), "y" + strings.Repeat("x", 300)} {
		name := release.NamesOf(entity.Owner{Project: project, Manager: entity.ManagerCLI}).CodePart("sha256:00", 1)
		require.NoError(t, entity.CheckSegment(name.Base))
		assert.False(t, seen[name], project)
		seen[name] = true
	}
}

func TestFormat1(t *testing.T) {
	names := release.NamesOf(shop)
	assert.JSONEq(t, golden(t, "header-1.json"), string(entity.Encode(sampleHeader())))
	record, err := release.ParseRecord(names, row(names.Record(7), "wskctl-release", golden(t, "header-1.json")))
	require.NoError(t, err)
	assert.Equal(t, sampleHeader(), record.Header)

	var written bytes.Buffer
	require.NoError(t, sampleBody().Write(&written))
	unzipped, err := gzip.NewReader(&written)
	require.NoError(t, err)
	text, err := io.ReadAll(unzipped)
	require.NoError(t, err)
	assert.JSONEq(t, golden(t, "body-1.json"), string(text))
	body, err := release.ReadBody(bytes.NewReader(compress(golden(t, "body-1.json"))), sampleHeader())
	require.NoError(t, err)
	assert.Equal(t, sampleBody(), body)

	code := release.CodeHeader{Format: 1, Digest: "sha256:00", Sum: "11", Parts: 2}
	assert.JSONEq(t, golden(t, "code-1.json"), string(entity.Encode(code)))
	parts := []*entity.Live{
		row(names.CodePart("sha256:00", 1), "wskctl-code", golden(t, "code-1.json")),
		row(names.CodePart("sha256:00", 2), "wskctl-code", golden(t, "code-1.json")),
	}
	history, err := release.NewHistory(shop, parts)
	require.NoError(t, err)
	saved, found := history.SavedCode("sha256:00")
	assert.True(t, found)
	assert.Equal(t, code, saved)

	parts[1] = row(parts[1].Name, "wskctl-code", strings.Replace(golden(t, "code-1.json"), "11", "22", 1))
	history, err = release.NewHistory(shop, parts)
	require.NoError(t, err)
	_, found = history.SavedCode("sha256:00")
	assert.False(t, found, "the parts are of two uploads")
}

func TestANewerFormatIsRefused(t *testing.T) {
	names := release.NamesOf(shop)
	const newer = `{"format": 2, "run": [], "parts": "all"}`
	for _, live := range []*entity.Live{row(names.Record(1), "wskctl-release", newer), row(names.CodePart("x", 1), "wskctl-code", newer)} {
		_, err := release.NewHistory(shop, []*entity.Live{live})
		require.ErrorIs(t, err, release.ErrNewerFormat)
	}
	_, err := release.ReadBody(bytes.NewReader(compress(newer)), sampleHeader())
	assert.ErrorIs(t, err, release.ErrNewerFormat)
}

func TestABodyThatIsCutOffAnywhereIsDamaged(t *testing.T) {
	whole := compress(golden(t, "body-1.json"))
	for length := range whole {
		_, err := release.ReadBody(bytes.NewReader(whole[:length]), sampleHeader())
		require.ErrorIs(t, err, release.ErrDamaged, length)
	}
}

// Anyone with the key can write a record, so none may cause a panic.
func FuzzRecord(f *testing.F) {
	f.Add(golden(f, "header-1.json"), golden(f, "body-1.json"))
	f.Add(`{"format":1,"number":7,"limit":-1,"keeps":[7,7,-1],"restores":7}`, `{"format":1,"entities":[{"kind":"API"},null]}`)
	f.Fuzz(func(t *testing.T, header, text string) {
		history, err := release.NewHistory(shop, []*entity.Live{row(release.NamesOf(shop).Record(7), "wskctl-release", header)})
		if err != nil {
			return
		}
		next := history.Begin(release.Release{Restores: history.DefaultTarget()}, 0)
		assert.Equal(t, 8, next.Number)
		assert.LessOrEqual(t, len(history.Releases(time.Now())), 1)
		if body, err := release.ReadBody(bytes.NewReader(compress(text)), history.Newest.Header); err == nil {
			for _, entry := range body.AllEntries() {
				_, _ = entry.Restore(nil)
			}
		}
	})
}

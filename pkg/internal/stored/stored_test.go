package stored_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/stored"
)

const (
	password = "hunter2-hunter2"
	source   = "// code\n"
)

// samples has every kind of entity, and sets every field.
func samples() []*entity.Entity {
	secret := func(source *entity.ValueSource) entity.Value {
		return entity.Value{JSON: entity.String(password), Secret: true, Source: source}
	}
	token := secret(&entity.ValueSource{Kind: "Secret", Name: "shop", Key: "all", JSON: true, Field: "token"})
	header := secret(&entity.ValueSource{Kind: entity.SourceJoin, Parts: []entity.ValueSource{
		{Kind: entity.SourceText, Text: "Bearer "},
		{Kind: entity.SourceVariable, Name: "TOKEN", Escaped: true, Default: &entity.ValueSource{Kind: entity.SourceText, Text: "none"}},
	}})
	checkout := entity.Name{Package: "shop", Base: "checkout"}
	alarms := entity.Name{Namespace: "whisk.system", Base: "alarms"}
	return []*entity.Entity{
		{
			Kind: entity.Package, Name: entity.Name{Base: "shop"}, Version: "1.2.0", Publish: true, PublishSecrets: true, Orphan: true, Adopt: true,
			Parameters: entity.Values{"currency": {JSON: `"€ <&>"`}, "none": {JSON: "null"}, "big": {JSON: `[12345678901234567890,1e+21,0.1]`}},
		},
		{Kind: entity.Package, Name: entity.Name{Base: "clock"}, Binding: alarms, Parameters: entity.Values{"cron": {JSON: `"AAAAgA=="`, Encryption: "aes-256"}}},
		{
			Kind: entity.Function, Name: checkout, Origin: diag.Origin{Code: "checkout.js"},
			Exec:        entity.Exec{Runtime: "nodejs:99", FallbackFamily: "nodejs", Main: "start", Code: entity.NewCode([]byte(source), false)},
			Parameters:  entity.Values{"token": token, "header": header, "MODE": {JSON: `"live"`, Env: true}},
			Annotations: entity.Values{entity.AnnotationWeb: {JSON: "true"}, entity.AnnotationWebAuth: secret(nil)},
			PackageEnv:  entity.Values{"ZONE": {JSON: `"eu"`, Env: true}},
			Limits:      entity.Limits{entity.LimitMemory: 256, entity.LimitLogs: 300, entity.LimitInstances: 0}, ExactLogs: 300, LogsInKiB: true,
			Checks: []entity.Check{
				{Name: "adds up", Parameters: map[string]entity.JSON{"qty": "2"}, Expect: map[string]entity.JSON{"total": "6"}},
				{Index: 1},
			},
		},
		{Kind: entity.Function, Name: entity.Name{Base: "native"}, Exec: entity.Exec{
			Runtime: entity.RuntimeImage, Image: "me/image:1",
			Code: &entity.Code{Digest: "files:12", Size: 7, Binary: true, Build: &entity.Build{Digest: "build:34", Built: "build:56"}},
		}},
		{Kind: entity.Function, Name: entity.Name{Base: "unbuilt"}, Exec: entity.Exec{
			Runtime: "go:1.20", Code: &entity.Code{Build: &entity.Build{Digest: "build:78"}},
		}},
		{Kind: entity.Function, Name: entity.Name{Base: "both"}, Exec: entity.Exec{
			Runtime: entity.RuntimeSequence, Components: []entity.Name{checkout, alarms.Child("other")},
		}},
		{Kind: entity.Function, Name: entity.Name{Base: "elsewhere"}, Unsupported: true, Incomplete: true},
		{Kind: entity.Trigger, Name: entity.Name{Base: "hourly"}, Feed: &entity.Feed{
			Name: alarms.Child("alarm"), Replaces: "the scheduler",
			Parameters: entity.Values{"cron": {JSON: `"0 * * * *"`}, "trigger_payload": token},
			Bound:      entity.Values{"timezone": {JSON: `"UTC"`}},
			Sources:    []entity.Source{{Kind: "Secret", Name: "shop", Key: "all", As: "trigger_payload", JSON: true}},
		}},
		{Kind: entity.Rule, Name: entity.Name{Base: "settle"}, Trigger: entity.Name{Base: "hourly"}, Function: checkout, Disabled: true},
		{Kind: entity.API, Name: entity.APIName("/shop/v1"), API: &entity.APIDefinition{
			Title: "Shop", Custom: map[string]entity.JSON{"tags": "[]"},
			Routes: []entity.Route{
				{Method: "GET", Path: "/orders/{id}", Function: checkout, Response: entity.ResponseHTTP, Key: password},
				{Method: "POST", Path: "/other", Custom: `{"invoke":{"target-url":"https://example.com"}}`},
			},
		}},
		{
			Kind: entity.Function, Name: entity.Name{Base: "captured"}, Exec: entity.Exec{Runtime: entity.RuntimeImage, Image: "me/image"},
			Limits:   entity.Limits{entity.LimitMemory: 512, entity.LimitLogs: 1},
			Recorded: &entity.Recorded{Digest: "sha256:90", Limits: entity.Limits{entity.LimitMemory: 512}},
		},
		{Kind: entity.Rule, Name: entity.Name{Base: "sweep"}, Trigger: entity.Name{Base: "hourly"}, Function: checkout, StaysDisabled: true},
		{Kind: entity.Function, Name: entity.Name{Base: "page"}, Exec: entity.Exec{Runtime: entity.RuntimeImage, Image: "me/image"}, WebDomain: "example.com"},
	}
}

func writeSource(_ context.Context, _ stored.Code, w io.Writer) error {
	_, err := io.WriteString(w, source)
	return err
}

func readGolden(t *testing.T) (text []byte, entities []stored.Entity) {
	t.Helper()
	text, err := os.ReadFile("testdata/entities.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &entities))
	return text, entities
}

// The file holds entities as users' saved plans and releases hold them. Add to it, and change nothing.
func TestTheFormatIsPinned(t *testing.T) {
	var entities []stored.Entity
	for _, e := range samples() {
		entities = append(entities, stored.NewEntity(e))
	}
	text, err := json.MarshalIndent(entities, "", "  ")
	require.NoError(t, err)
	golden, _ := readGolden(t)
	assert.JSONEq(t, string(golden), string(text))
	assert.NotContains(t, string(text), password)
}

func TestARestoredEntityKeepsAllButItsSecrets(t *testing.T) {
	_, entities := readGolden(t)
	for i, original := range samples() {
		restored, err := entities[i].Restore(writeSource)
		require.NoError(t, err)
		assert.Equal(t, stored.NewEntity(original), stored.NewEntity(restored))
		assert.Equal(t, original.Checks, restored.Checks)

		want := entity.NewMark(original, entity.Owner{}, "")
		got := entity.NewMark(restored, entity.Owner{}, "")
		assert.Equal(t, []string{want.Digest, want.Code, want.Build, want.File}, []string{got.Digest, got.Code, got.Build, got.File}, "%s", original)
		for name, value := range original.Parameters {
			assert.Equal(t, value.Secret, restored.Parameters[name].IsMissing())
			assert.Equal(t, value.Source, restored.Parameters[name].Source)
		}
	}
}

// A field that is added to the model must be stored, or be known not to need it.
func TestTheSamplesSetEveryField(t *testing.T) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[entity.Entity]()) {
		set := field.Name == "UnreadSources" // A plan has replaced them by secrets.
		for _, e := range samples() {
			set = set || !reflect.ValueOf(*e).FieldByIndex(field.Index).IsZero()
		}
		assert.True(t, set, "no sample sets %s", field.Name)
	}
}

func TestRestoredCode(t *testing.T) {
	_, entities := readGolden(t)
	saved, err := entities[2].Restore(writeSource)
	require.NoError(t, err)
	var out bytes.Buffer
	require.NoError(t, saved.Exec.Code.Write(t.Context(), &out))
	assert.Equal(t, source, out.String())

	unbuilt, err := entities[4].Restore(writeSource)
	require.NoError(t, err)
	require.True(t, unbuilt.Exec.Code.IsUnbuilt())
	_, diags := unbuilt.Exec.Code.Build.Run(t.Context(), entity.Catalog{})
	assert.True(t, diags.HasErrors())
}

func TestADamagedEntityIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"kind":"Thing","name":"a"}`:                                       "unknown kind",
		`{"kind":"Package","name":"../a"}`:                                  "no valid package name",
		`{"kind":"Function","name":"a"}`:                                    "no runtime",
		`{"kind":"Function","name":"a","runtime":"r","code":{}}`:            "no valid digest",
		`{"kind":"Rule","name":"a","trigger":"t"}`:                          "lacks its trigger or its function",
		`{"kind":"API","name":"/a"}`:                                        "no routes",
		`{"kind":"Package","name":"a","parameters":{"token":{"env":true}}}`: "either be secret or have a value",
	} {
		var damaged stored.Entity
		require.NoError(t, json.Unmarshal([]byte(text), &damaged))
		_, err := damaged.Restore(writeSource)
		assert.ErrorContains(t, err, want)
	}
}

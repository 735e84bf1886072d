package engine_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/sandbox"
)

// withAndWithoutEncryption runs a test on a server that encrypts parameters, and on one that does not.
func withAndWithoutEncryption(t *testing.T, test func(t *testing.T, w *world, encrypts bool)) {
	for _, encrypts := range []bool{false, true} {
		t.Run(fmt.Sprintf("encrypts=%t", encrypts), func(t *testing.T) {
			test(t, newWorldWith(t, sandbox.Options{EncryptParameters: encrypts}), encrypts)
		})
	}
}

// variables are the secrets that a run has at hand.
type variables map[string]string

func (v variables) secret(name string) entity.Value {
	value := entity.Value{Secret: true, Source: &entity.ValueSource{Kind: entity.SourceVariable, Name: name}}
	if text, set := v[name]; set {
		value.JSON = entity.String(text)
	}
	return value
}

func (v variables) lookup(_ context.Context, source entity.Source) (entity.Values, error) {
	if _, set := v[source.Name]; !set {
		return nil, errors.New("the variable " + source.Name + " is not set")
	}
	return entity.Values{source.As: v.secret(source.Name)}, nil
}

func allSecrets() variables {
	return variables{"DB": "db-password", "REGION": "secret-region", "TOKEN": "first-token", "WEB": "web-password", "SIGN": "signing-key"}
}

// vault is a project with a secret in each place that the server shows.
func vault(v variables, edition string) engine.Spec {
	region := v.secret("REGION")
	region.Env = true
	store := pkg("store")
	store.Parameters = entity.Values{"db": v.secret("DB"), "REGION": region}
	show := web(function("store/show", ""), "")
	show.Exec.Code = entity.NewCode([]byte("function main(p) { return { ...p, REGION: process.env.REGION } }"), false)
	show.Parameters = entity.Values{"token": v.secret("TOKEN"), "edition": {JSON: entity.String(edition)}}
	show.Annotations[entity.AnnotationWebAuth] = v.secret("WEB")
	signed := trigger("signed")
	signed.Parameters = entity.Values{"key": v.secret("SIGN"), "edition": {JSON: entity.String(edition)}}
	spec := shop(store, show, signed, routes("/shop", "/show", "store/show"))
	spec.KeepSecrets = true
	return spec
}

func (w *world) invoke(name string) string {
	w.t.Helper()
	return w.must(http.MethodPost, "actions/"+name+"?blocking=true&result=true", "{}")
}

func keptSecrets(p *engine.Plan) (kept []string) {
	for _, secret := range p.KeptSecrets {
		kept = append(kept, secret.Entity.Name.String()+" "+secret.Field)
	}
	return kept
}

func TestMissingSecretsStayAsTheServerHasThem(t *testing.T) {
	withAndWithoutEncryption(t, func(t *testing.T, w *world, _ bool) {
		w.deploy(vault(allSecrets(), "1"))
		w.settled(vault(nil, "1"))

		p := w.deploy(vault(nil, "2"))
		assert.Equal(t, []string{
			"store env.REGION", "store parameters.db", "store/show annotations.require-whisk-auth", "store/show parameters.token", "signed parameters.key",
		}, keptSecrets(p))
		assert.False(t, p.OverwritesSecrets())
		assert.JSONEq(t, `{"db":"db-password","REGION":"secret-region","token":"first-token","edition":"2"}`, w.invoke("store/show"))
		documents := w.documents()
		assert.Contains(t, documents["triggers/signed"], "signing-key")
		assert.Contains(t, documents["actions/store/show"], "web-password")
		assert.Contains(t, documents["apis/shop"], "web-password")

		w.settled(vault(nil, "2"))
		w.settled(vault(allSecrets(), "2"))
	})
}

func TestKeptCiphertextIsSignedByTheNextDeployThatHasIt(t *testing.T) {
	withAndWithoutEncryption(t, func(t *testing.T, w *world, encrypts bool) {
		w.deploy(vault(allSecrets(), "1"))
		rotated := variables{"TOKEN": "second-token"}
		p := w.deploy(vault(rotated, "1"))
		assert.True(t, p.OverwritesSecrets())
		require.Len(t, p.Changes, 1)
		require.Len(t, p.Changes[0].Fields, 1)
		assert.Equal(t, "the variable TOKEN", p.Changes[0].Fields[0].Source)
		assert.Equal(t, encrypts, len(p.Changes[0].Mark.Secrets.Unsigned) > 0)
		w.settled(vault(rotated, "1"))
		w.settled(vault(nil, "1"))

		all := allSecrets()
		all["TOKEN"] = "second-token"
		assert.Equal(t, encrypts, len(w.deploy(vault(all, "1")).Changes) > 0)
		assert.NotContains(t, w.documents()["actions/store/show"], "unsigned")
		w.settled(vault(all, "1"))
		assert.JSONEq(t, `{"db":"db-password","REGION":"secret-region","token":"second-token","edition":"1"}`, w.invoke("store/show"))
	})
}

func TestASecretThatTheServerLacksIsLookedUp(t *testing.T) {
	withAndWithoutEncryption(t, func(t *testing.T, w *world, _ bool) {
		w.deploy(vault(allSecrets(), "1"))
		// The package's parameter of the same name is not the function's secret.
		inheriting := vault(nil, "1")
		inheriting.Desired[1].Parameters["db"] = variables{}.secret("OWN_DB")
		inheriting.Lookup = variables{}.lookup
		p := w.plan(inheriting)
		require.ErrorIs(t, p.Err(), engine.ErrInvalid)
		assert.Equal(t, "the server does not have the secret parameters.db of function store/show, and the variable OWN_DB is not set",
			p.Diagnostics.Errors()[0].Summary)

		inheriting.Lookup = variables{"OWN_DB": "own-password", "TOKEN": "revoked-token"}.lookup
		w.deploy(inheriting)
		assert.JSONEq(t, `{"db":"own-password","REGION":"secret-region","token":"first-token","edition":"1"}`, w.invoke("store/show"))

		inheriting.LookUpFirst = true
		w.deploy(inheriting)
		assert.JSONEq(t, `{"db":"own-password","REGION":"secret-region","token":"revoked-token","edition":"1"}`, w.invoke("store/show"))
	})
}

func TestAFeedNeedsItsSecretsOnlyToBeRegistered(t *testing.T) {
	w := newWorld(t)
	hooked := func(v variables, topic, edition string) engine.Spec {
		hook := fed("hook", "feed", "topic", topic)
		hook.Feed.Parameters["password"] = v.secret("HOOK")
		hook.Parameters = entity.Values{"edition": {JSON: entity.String(edition)}}
		spec := shop(function("feed", ""), hook)
		spec.KeepSecrets = true
		spec.Lookup = variables{}.lookup
		return spec
	}
	set := variables{"HOOK": "hook-password"}
	w.deploy(hooked(set, "a", "1"))
	w.settled(hooked(nil, "a", "1"))
	w.deploy(hooked(nil, "a", "2"))
	assert.NotContains(t, w.writes(), "POST actions/feed")
	w.settled(hooked(set, "a", "2"))

	moved := hooked(nil, "b", "2")
	p := w.plan(moved)
	require.ErrorIs(t, p.Err(), engine.ErrInvalid)
	assert.Contains(t, p.Diagnostics.Errors()[0].Summary, "a feed needs the secret feed.parameters.password of trigger hook")

	moved.Lookup = set.lookup
	w.deploy(moved)
	assert.Equal(t, map[string][]string{`guest, "/guest/hook"`: {`{"password":"hook-password","topic":"b"}`}}, w.registrations)
}

// A read of b/f answers with the function of the binding's target, whose secret is not b/f's.
func TestNoSecretIsKeptThroughABindingThatBecomesAPackage(t *testing.T) {
	w := newWorld(t)
	withToken := func(name string, v variables) *entity.Entity {
		return with(function(name, ""), func(e *entity.Entity) { e.Parameters = entity.Values{"token": v.secret("TOKEN")} })
	}
	w.deploy(shop(pkg("target"), withToken("target/f", allSecrets()), binding("b", "target")))
	request := shop(pkg("target"), withToken("target/f", nil), pkg("b"), withToken("b/f", nil))
	request.KeepSecrets = true
	assert.Contains(t, w.plan(request).Diagnostics.Errors()[0].Summary, "the server does not have the secret parameters.token of function b/f")
}

func TestAPlanShowsPlainParametersThatTheServerEncrypts(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, sandbox.Options{EncryptParameters: true})
	fields := func(spec engine.Spec) (shown []string) {
		for _, change := range w.deploy(spec).Changes {
			for _, field := range change.Fields {
				shown = append(shown, fmt.Sprintf("%s %s -> %s", field.Path, field.Old, field.New))
			}
		}
		return shown
	}
	price := func(code string, currency entity.Value) engine.Spec {
		return shop(with(function("price", code), func(e *entity.Entity) { e.Parameters = entity.Values{"currency": currency} }))
	}
	euro := entity.Value{JSON: `"EUR"`}
	dollar := entity.Value{JSON: `"USD"`}
	w.deploy(price("one", euro))

	assert.Equal(t, []string{`parameters.currency (encrypted) -> "USD"`}, fields(price("one", dollar)))
	assert.Len(t, fields(price("two", dollar)), 1, "the mark shows that only the code has changed")
	assert.Contains(t, fields(price("three", euro)), `parameters.currency (encrypted) -> "EUR"`)
	w.settled(price("three", euro))

	w.deploy(price("three", allSecrets().secret("DB")))
	assert.True(t, w.deploy(price("three", euro)).OverwritesSecrets())
}

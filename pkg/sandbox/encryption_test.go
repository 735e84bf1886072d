package sandbox_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/sandbox"
)

const showsParameters = "function main(p) { return { ...p, MODE: process.env.MODE } }"

type storedParameter struct {
	Key, Encryption string
	Value           any
	Init            bool
}

func storedParameters(a answer) []storedParameter {
	return decode[struct{ Parameters []storedParameter }](a).Parameters
}

func TestEncryptedParametersReachTheActionDecrypted(t *testing.T) {
	b := startWith(t, sandbox.Options{EncryptParameters: true})
	b.put("packages/shop", `{"parameters":[{"key":"limits","value":{"most":3}}]}`)
	b.function("shop/f", "nodejs", showsParameters, `"parameters":[{"key":"token","value":"hunter2"},{"key":"MODE","value":"live","init":true}]`)

	stored := storedParameters(b.get("actions/shop/f"))
	require.Len(t, stored, 3)
	for _, parameter := range stored {
		assert.Equal(t, "aes-256", parameter.Encryption)
		assert.Equal(t, parameter.Key == "MODE", parameter.Init)
		assert.Greater(t, len(parameter.Value.(string)), 128)
	}
	b.result("shop/f", `{}`).is(http.StatusOK, `{"MODE":"live","limits":{"most":3},"token":"hunter2"}`)
	b.result("shop/f", `{"token":"other"}`).is(http.StatusOK, `{"MODE":"live","limits":{"most":3},"token":"other"}`)

	b.put("actions/shop/f", `{"annotations":[]}`)
	assert.Equal(t, stored, storedParameters(b.get("actions/shop/f")), "an update without parameters keeps them")
}

func TestCiphertextCanBeSentBack(t *testing.T) {
	b := startWith(t, sandbox.Options{EncryptParameters: true})
	b.function("first", "nodejs", echo, `"parameters":[{"key":"token","value":"hunter2"}]`)
	ciphertext := quote(storedParameters(b.get("actions/first"))[0].Value.(string))

	b.function("second", "nodejs", echo, `"parameters":[
		{"key":"kept","value":`+ciphertext+`,"encryption":"aes-256"},{"key":"new","value":1},{"key":"twice","value":`+ciphertext+`}]`)
	b.result("second", `{}`).is(http.StatusOK, `{"kept":"hunter2","new":1,"twice":`+ciphertext+`}`)

	b.function("broken", "nodejs", echo, `"parameters":[{"key":"token","value":"hunter2","encryption":"aes-256"}]`)
	b.result("broken", `{}`).has(http.StatusInternalServerError)
}

func TestOnlyStoredParametersOfActionsAndPackagesAreEncrypted(t *testing.T) {
	b := startWith(t, sandbox.Options{EncryptParameters: true})
	const values = `[{"key":"token","value":"hunter2"}]`
	assert.JSONEq(t, values, b.call(http.MethodPut, "packages/shop", `{"parameters":`+values+`,"annotations":`+values+`}`).member("parameters"))
	assert.JSONEq(t, values, b.get("packages/shop").member("annotations"))
	b.put("triggers/t", `{"parameters":`+values+`}`)
	assert.JSONEq(t, values, b.get("triggers/t").member("parameters"))
}

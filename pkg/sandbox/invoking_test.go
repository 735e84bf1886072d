package sandbox_test

import (
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const increment = "function main({n}) { return n < 2 ? {n: n + 1} : {error: 'too big'} }"

func TestASequenceStopsAtTheFirstError(t *testing.T) {
	t.Parallel()
	b := start(t)
	b.function("inc", "nodejs", increment, `"limits":{"memory":512}`)
	b.sequence("inner", "inc")
	b.sequence("s", "inc", "inner")

	whole := b.activate("s", `{"n":0}`)
	assert.JSONEq(t, `{"n":2}`, string(whole.Response.Result))
	assert.Equal(t, "true", whole.annotation("topmost"))
	assert.Contains(t, whole.annotation("limits"), `"memory":512`)
	require.Len(t, whole.Logs, 2)
	inner := b.activation(whole.Logs[1])
	assert.Equal(t, []string{"inner", whole.ID, "false"}, []string{inner.Name, inner.Cause, inner.annotation("topmost")})

	failed := b.activate("s", `{"n":2}`)
	assert.JSONEq(t, `{"error":"too big"}`, string(failed.Response.Result))
	assert.Len(t, failed.Logs, 1)

	b.delete("actions/inner")
	b.result("s", `{"n":0}`).refused(http.StatusBadGateway, "Sequence component does not exist.")
}

func TestACycleThroughABindingEnds(t *testing.T) {
	b := start(t)
	b.put("packages/p", "{}")
	b.put("packages/q", "{}")
	b.put("packages/b", `{"binding":{"namespace":"_","name":"p"}}`)
	b.function("p/x", "nodejs", echo)
	b.sequence("q/x", "b/x")
	b.put("packages/b", `{"binding":{"namespace":"_","name":"q"}}`)

	b.result("q/x", "").refused(http.StatusBadGateway, "Too many actions in the sequence.")
	b.call(http.MethodPut, "actions/s", `{"exec":{"kind":"sequence","components":["/_/q/x"]}}`).
		refused(http.StatusBadRequest, "Too many actions in the sequence.")
}

func TestAConductorChoosesWhatRuns(t *testing.T) {
	t.Parallel()
	b := start(t)
	b.function("inc", "nodejs", increment)
	b.function("c", "nodejs", `function main({next, left, ...params}) {
		return left && !params.error ? {action: next, params, state: {next, left: left - 1}} : {params}
	}`, `"annotations":[{"key":"conductor","value":"yes"}]`)

	whole := b.activate("c", `{"next":"inc","left":2,"n":0}`)
	assert.JSONEq(t, `{"n":2}`, string(whole.Response.Result))
	assert.Equal(t, []string{"true", `"sequence"`}, []string{whole.annotation("conductor"), whole.annotation("kind")})
	assert.Len(t, whole.Logs, 5)

	b.result("c", `{"next":"none","left":1}`).is(http.StatusOK, `{"error":"Failed to resolve action with name 'guest/none' during composition."}`)
	b.result("c", `{"next":"/a","left":1}`).is(http.StatusOK, `{"error":"Failed to parse action name from json value \"/a\" during composition."}`)
	b.result("c", `{"next":"/z/a","left":1}`).is(http.StatusOK, `{"error":"Failed entitlement check for action with name 'z/a' during composition."}`)

	b.function("c", "nodejs", "function main() { return {action: 'c'} }")
	b.result("c", "").refused(http.StatusBadGateway, "Too many actions in the composition.")
}

func TestFinalParametersCannotBeOverridden(t *testing.T) {
	t.Parallel()
	b := start(t)
	b.function("a", "nodejs", echo, `"annotations":[{"key":"final","value":true}],"parameters":[{"key":"set","value":1},{"key":"open","value":null}]`)
	b.result("a", `{"open":2}`).is(http.StatusOK, `{"set":1,"open":2}`)
	b.result("a", `{"set":2}`).refused(http.StatusBadRequest, "Request defines parameters that are not allowed (e.g., reserved properties).")
}

func TestATriggerInvokesItsActiveRules(t *testing.T) {
	t.Parallel()
	b := withRule(t)
	b.put("triggers/t", `{"parameters":[{"key":"a","value":1},{"key":"b","value":1}]}`)
	b.put("rules/s", ruleBody)
	b.post("rules/s", `{"status":"inactive"}`).has(http.StatusOK)
	b.function("gone", "nodejs", echo)
	b.put("rules/u", `{"trigger":"/_/t","action":"/_/gone"}`)
	b.delete("actions/gone")

	fired := b.activation(decode[activation](b.post("triggers/t", `{"b":2}`).has(http.StatusAccepted)).ID)
	require.Len(t, fired.Logs, 3)
	assert.Contains(t, fired.Logs[1], "Rule 'guest/s' is inactive, action 'guest/a' was not activated.")
	assert.Contains(t, fired.Logs[2], "The requested resource does not exist.")

	require.Eventually(t, func() bool { return b.get("activations?name=a").Body.Len() > len("[]\n") }, time.Minute, 10*time.Millisecond)
	ran := decode[[]activation](b.get("activations?name=a&docs=true"))[0]
	assert.Contains(t, fired.Logs[0], ran.ID)
	assert.Contains(t, string(ran.Response.Result), `"a":1,"b":2`)
}

func TestActivationListsAreFiltered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := start(t)
		b.put("packages/p", "{}")
		b.put("packages/b", `{"binding":{"namespace":"_","name":"p"}}`)
		b.function("p/x", "go", "package main")
		b.function("y", "go", "package main")
		var starts []int64
		for _, action := range []string{"p/x", "y", "b/x"} {
			starts = append(starts, b.activate(action, "").Start)
			time.Sleep(time.Second)
		}
		for query, want := range map[string][]string{
			"":                                 {"x", "y", "x"},
			"skip=1&limit=1":                   {"y"},
			"skip=9":                           {},
			"name=p/x":                         {"x"},
			"name=b/x":                         {"x"},
			"name=x":                           {},
			fmt.Sprintf("since=%d", starts[1]): {"x", "y"},
			fmt.Sprintf("upto=%d", starts[1]):  {"y", "x"},
		} {
			assert.Equal(t, want, b.names("activations?"+query), query)
		}
		b.get("activations?count=true&name=y").is(http.StatusOK, `{"activations":1}`)
		assert.Contains(t, b.get("activations").Body.String(), `"statusCode":2`)
	})
}

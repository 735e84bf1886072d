package sandbox_test

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/wskctl/wskctl/pkg/sandbox"
)

func TestThrottlesCountByTheClocksMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := startWith(t, sandbox.Options{InvocationsPerMinute: 2, FiresPerMinute: 1})
		b.put("triggers/t", "{}")
		time.Sleep(59 * time.Second)

		b.post("actions/missing", "").has(http.StatusNotFound)
		b.post("actions/missing", "").has(http.StatusNotFound)
		b.post("actions/missing", "").refused(http.StatusTooManyRequests, "Too many requests in the last minute (count: 3, allowed: 2).")
		b.post("actions/missing", "").refused(http.StatusTooManyRequests, "Too many requests in the last minute (count: 4, allowed: 2).")
		b.post("triggers/t", "").has(http.StatusNoContent)
		b.post("triggers/t", "").refused(http.StatusTooManyRequests, "Too many requests in the last minute (count: 2, allowed: 1).")
		b.put("triggers/t", "{}")

		time.Sleep(time.Second)
		b.post("actions/missing", "").has(http.StatusNotFound)
		b.post("triggers/t", "").has(http.StatusNoContent)
	})
}

func TestARulesInvocationIsThrottled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := startWith(t, sandbox.Options{InvocationsPerMinute: 1})
		b.put("triggers/t", "{}")
		b.function("a", "go", "package main")
		b.put("rules/r", ruleBody)
		b.post("actions/a", "").has(http.StatusAccepted)
		fired := b.activation(decode[activation](b.post("triggers/t", "")).ID)
		assert.Contains(t, fired.Logs[0], "Too many requests in the last minute")
	})
}

func TestOnlyThirtyInvocationsAreInFlight(t *testing.T) {
	b := start(t)
	b.function("slow", "python", "import time\ndef main(p): time.sleep(60)")
	statuses := inParallel(35, func(int) answer { return b.post("actions/slow", "") })
	assert.Equal(t, map[int]int{http.StatusAccepted: 30, http.StatusTooManyRequests: 5}, statuses)
	b.post("actions/slow", "").refused(http.StatusTooManyRequests, "Too many concurrent requests in flight (count: 30, allowed: 30).")
}

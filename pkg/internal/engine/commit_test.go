package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAMarkRecordsTheCommitThatWroteIt(t *testing.T) {
	w := newWorld(t)
	first := shop(function("edited", "1"), function("same", "1"))
	first.Commit = "1111111"
	w.deploy(first)

	first.Commit = "2222222"
	w.settled(first)

	second := shop(function("edited", "2"), function("same", "1"))
	second.Commit = "3333333"
	w.deploy(second)
	assert.Contains(t, w.must("GET", "actions/edited", ""), `"commit":"3333333"`)
	assert.Contains(t, w.must("GET", "actions/same", ""), `"commit":"1111111"`)
}

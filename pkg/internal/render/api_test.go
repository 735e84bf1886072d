package render_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnAPIKeepsItsTitleUnderAValidName(t *testing.T) {
	const document = `openAPI: {swagger: "2.0", paths: {/a: {get: {tags: [], responses: {"200": {description: "no"}}, x-openwhisk: {action: f}}}}}`
	output, c := renderFaithfully(t, files{"a.yaml": declare("API", "name: My API", "basePath: /shop/v1, "+document)}.options())
	assert.Regexp(t, `^shop-v1-\w+$`, c.resources[0].GetName())
	assert.Contains(t, string(output.YAML), "name: My API")
}

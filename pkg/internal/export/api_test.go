package export_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnAPIsDocumentGivesNoSecretAway(t *testing.T) {
	w := newWorld(t)
	set := func(header, value string) object {
		return object{"set-variable": object{"actions": []object{{"set": "message.headers." + header, "value": value}}}}
	}
	steps := []object{{"invoke": object{"target-url": "https://example.invalid", "verb": "keep"}}, set("X-Require-Whisk-Auth", "hunter2"), set("X-Key", w.box.Auth())}
	w.gateway(http.MethodPost, "createApi", "", object{"apidoc": object{"namespace": "_", "swagger": object{
		"swagger": "2.0", "basePath": "/b", "info": object{"title": "b"}, "x-key": w.box.Auth(),
		"paths": object{"/a": object{"get": object{"operationId": "a"}}},
		"x-ibm-configuration": object{"assembly": object{"execute": []object{
			{"operation-switch": object{"case": []object{{"operations": []string{"a"}, "execute": steps}}}},
		}}},
	}}})

	dir, result := w.export("")
	files := filesIn(t, dir)
	assert.Contains(t, files["apis/b.yaml"], "https://example.invalid")
	assert.NotContains(t, fmt.Sprint(files, result), "hunter2")
	assert.NotContains(t, fmt.Sprint(files, result), w.box.Auth())
	for _, want := range []string{"the password that GET /a sends", "GET /a holds the key", "x-key holds the key"} {
		assert.Contains(t, remarks(result), want)
	}
}

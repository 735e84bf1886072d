package openwhisk

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// The clients here send no request.
func TestURLsNameTheRuntimeAndNotTheDeployService(t *testing.T) {
	service := &Target{Host: "service.example/runtime", Token: testToken}
	function := &entity.Entity{Name: entity.Name{Package: "p", Base: "f"}}
	client := connect(t, Target{Host: entity.AdobeDomain, DeployService: service})
	assert.Equal(t, "https://12-shop.adobeioruntime.net/api/v1/web/p/f", client.WebURLOf("12-shop", function))
	assert.Equal(t, "https://12-shop.adobeioruntime.net/apis/pets/v1", client.apiURL("12-shop", entity.APIName("/pets/v1"), "reported"))
	assert.NotContains(t, client.Redactor().Redact("got "+testToken), testToken)

	function.WebDomain = "adobeio-static.net"
	assert.Equal(t, "https://12-shop.adobeio-static.net/api/v1/web/p/f", client.WebURLOf("12-shop", function))

	client = connect(t, Target{Host: "other.example", DeployService: service})
	assert.Equal(t, "https://other.example/api/v1/web/12-shop/p/f", client.WebURLOf("12-shop", function))
	assert.Equal(t, "https://other.example/api/t/v1", client.apiURL("12-shop", entity.APIName("/v1"), "https://service.example/api/t/v1"))
	assert.Equal(t, "reported", client.apiURL("12-shop", entity.APIName("/pets/v1"), "reported"))
}

package sandbox

import "github.com/wskctl/wskctl/pkg/sandbox/internal/model"

// Platform names the distribution of OpenWhisk that a sandbox stands in for.
type Platform string

// These are the platforms that a sandbox can stand in for.
const (
	Apache         Platform = "apache"
	Adobe          Platform = "adobe"
	DigitalOcean   Platform = "digitalocean"
	OpenServerless Platform = "openserverless"
)

// Platforms returns every platform, the default first.
func Platforms() []Platform {
	var names []Platform
	for _, platform := range model.Platforms() {
		names = append(names, Platform(platform.Name))
	}
	return names
}

// KeyPrefix returns what the platform's keys start with, which is how clients recognize it. Most
// platforms have none.
func (p Platform) KeyPrefix() string {
	platform, _ := model.FindPlatform(string(p))
	return platform.KeyPrefix
}

package entity

import "strings"

// PlatformID names a family of servers whose runtimes load and call code in the same way.
type PlatformID int

// These are the families. A server that shows no sign of another is taken for Apache's.
const (
	Apache PlatformID = iota
	Adobe
	DigitalOcean
	OpenServerless
)

// AdobeVendor is how formats and messages name Adobe's platform.
const AdobeVendor = "Adobe"

// AdobeDomain is the host of Adobe I/O Runtime.
const AdobeDomain = "adobeioruntime.net"

// Platform describes how a hosted OpenWhisk differs, which its API does not report. The zero value is
// Apache OpenWhisk with its default settings.
type Platform struct {
	ID PlatformID
	// Name is for messages.
	Name string
	// Domain and KeyPrefix each identify the platform.
	Domain    string
	KeyPrefix string
	// Defaults are the limits of a new function, where they are not Apache's.
	Defaults Limits
	// LogsInKiB says that the log limit counts KiB rather than MiB.
	LogsInKiB bool
	// MaxCodeSize is the limit on code as it is sent, where it is not Apache's.
	MaxCodeSize int64
	// WebSubdomains says that web functions answer at NAMESPACE.Domain.
	WebSubdomains bool
}

func platforms() []Platform {
	// Both state their code limit for the archive, which base64 makes a third larger.
	return []Platform{
		{
			ID:            Adobe,
			Name:          "Adobe I/O Runtime",
			Domain:        AdobeDomain,
			Defaults:      Limits{LimitConcurrency: 200},
			MaxCodeSize:   (22<<20 + 2) / 3 * 4,
			WebSubdomains: true,
		},
		{
			ID:          DigitalOcean,
			Name:        "DigitalOcean Functions",
			Domain:      "doserverless.co",
			KeyPrefix:   "dof_v1_",
			Defaults:    Limits{LimitTimeout: 3000, LimitLogs: 256},
			LogsInKiB:   true,
			MaxCodeSize: 48 << 20 / 3 * 4,
		},
	}
}

// PlatformOf recognizes a platform by its host name or by the form of its keys.
func PlatformOf(hostname string, key Key) Platform {
	hostname = "." + strings.TrimSuffix(strings.ToLower(hostname), ".")
	for _, platform := range platforms() {
		hasKey := platform.KeyPrefix != "" && strings.HasPrefix(string(key), platform.KeyPrefix)
		if hasKey || strings.HasSuffix(hostname, "."+platform.Domain) {
			return platform
		}
	}
	return Platform{}
}

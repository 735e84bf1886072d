package model

import "strings"

// Platform holds what differs between the distributions of OpenWhisk.
type Platform struct {
	Name string
	// KeyPrefix starts every key that the platform issues.
	KeyPrefix string
	// DiscoveryPath is where the platform lists its runtimes and limits.
	DiscoveryPath string
	Runtimes      []Runtime
	// Defaults are the limits of an action that states none, and Maxima the most that it may state.
	Defaults, Maxima Limits
	// LogUnit is what the log limit counts.
	LogUnit Unit
	// MaxCodeBytes limits code as it is sent, so an archive in base64.
	MaxCodeBytes   int
	CallsPerMinute int
	FiresPerMinute int
	MaxInFlight    int
	MaxPageSize    int
	// HTTPEvent gives a web action its request under the key "http" too.
	HTTPEvent bool
	// ProvidesKey gives a new action its caller's key, unless the action declines it.
	ProvidesKey bool
	// WithholdsCode honors the annotation disable-download.
	WithholdsCode bool
	// HasValidators says that the namespace can use Adobe's shared validators.
	HasValidators bool
	// GatewayTakesKey says that managing APIs needs no access token, and that the key names the tenant.
	GatewayTakesKey bool
	Launcher        Launcher
}

// Unit is a unit of size, with the name that the server gives it.
type Unit struct {
	Name  string
	Bytes int
}

// Launcher says how a platform's images load and call code.
type Launcher struct {
	// NodeActionLoop says that Node.js runs behind the same proxy as Python, and that the entry
	// point is index.js's export itself.
	NodeActionLoop bool
	// Modules says that an entry point may be an ES module.
	Modules bool
	// Context says that the entry point gets a second argument, which describes the activation.
	Context bool
	// InstallsRequirements says that a cold start installs a requirements.txt.
	InstallsRequirements bool
	// Libraries holds what each family's images add, by the names that code imports.
	Libraries map[string][]string
}

// Platforms returns every platform, the default first.
func Platforms() []Platform {
	return []Platform{apache(), adobe(), digitalOcean(), openServerless()}
}

// FindPlatform looks a platform up. An empty name means the default.
func FindPlatform(name string) (Platform, bool) {
	for _, platform := range Platforms() {
		if name == "" || name == platform.Name {
			return platform, true
		}
	}
	return Platform{}, false
}

// apache has the settings that OpenWhisk ships with. The other platforms start from it.
func apache() Platform {
	return Platform{
		Name:           "apache",
		DiscoveryPath:  "/",
		Runtimes:       apacheRuntimes(),
		Defaults:       DefaultLimits(),
		Maxima:         Limits{Timeout: 300_000, Memory: 512, Logs: 10, Concurrency: 1},
		LogUnit:        Unit{Name: "MB", Bytes: MiB},
		MaxCodeBytes:   48 * MiB,
		CallsPerMinute: 60,
		FiresPerMinute: 60,
		MaxInFlight:    30,
		MaxPageSize:    200,
		Launcher: Launcher{
			InstallsRequirements: true,
			Libraries: map[string][]string{
				"nodejs": strings.Fields("express openwhisk redis serialize-error uuid"),
				"python": strings.Fields(`bs4 dateutil httplib2 kafka lxml netifaces pkg_resources requests
				scrapy setuptools simplejson six twisted urllib3 virtualenv`),
			},
		},
	}
}

func adobe() Platform {
	p := apache()
	p.Name = "adobe"
	p.Runtimes = runtimesOf("adobeapiplatform", "nodejs:22 nodejs:10 nodejs:12 nodejs:14 nodejs:16 nodejs:18 nodejs:20 nodejs:24 nodejs:26")
	for i, runtime := range p.Runtimes {
		p.Runtimes[i].Image = "adobeapiplatform/adobe-action-nodejs-v" + runtime.Version() + ":latest"
	}
	p.Defaults.Concurrency = 200
	p.Maxima = Limits{Timeout: 10_800_000, Memory: 4096, Logs: 10, Concurrency: 500}
	// The limit is stated for the archive, which base64 makes a third larger.
	p.MaxCodeBytes = (22*MiB + 2) / 3 * 4
	p.CallsPerMinute = 6000
	p.FiresPerMinute = 600
	p.MaxInFlight = 100
	p.MaxPageSize = 50
	p.ProvidesKey = true
	p.WithholdsCode = true
	p.HasValidators = true
	p.GatewayTakesKey = true
	p.Launcher.Libraries = map[string][]string{"nodejs": strings.Fields("body-parser dnscache express openwhisk prom-client redis")}
	return p
}

func digitalOcean() Platform {
	p := apache()
	p.Name = "digitalocean"
	p.KeyPrefix = "dof_v1_"
	p.DiscoveryPath = "/api/v1"
	p.Runtimes = runtimesOf("digitalocean",
		"go:1.20 go:1.17 go:1.24 go:1.25",
		"nodejs:18 nodejs:14 nodejs:22 nodejs:24",
		"php:8.2 php:8.0 php:8.3 php:8.4 php:8.5",
		"python:3.11 python:3.9 python:3.12 python:3.13")
	p.Defaults = Limits{Timeout: 3000, Memory: 256, Logs: 256, Concurrency: 1}
	p.Maxima = Limits{Timeout: 900_000, Memory: 1024, Logs: 256, Concurrency: 1}
	p.LogUnit = Unit{Name: "KB", Bytes: 1 << 10}
	// The limit is stated for the archive, which base64 makes a third larger.
	p.MaxCodeBytes = 48 * MiB / 3 * 4
	p.CallsPerMinute = 600
	p.FiresPerMinute = 600
	p.HTTPEvent = true
	p.Launcher.Modules = true
	p.Launcher.Context = true
	return p
}

func openServerless() Platform {
	p := apache()
	p.Name = "openserverless"
	p.DiscoveryPath = "/api/info"
	p.Runtimes = runtimesOf("openserverless",
		"dotnet:2.2 dotnet:3.1",
		"go:1.22 go:1.20 go:1.21",
		"java:8 java:11 java:17 java:21",
		"nodejs:21 nodejs:18 nodejs:20",
		"php:8.3 php:8.0 php:8.1 php:8.2",
		"python:3=3.12 python:310=3.10 python:3.11 python:3.12 python:3.13",
		"ruby:2.5",
		"rust:1.34")
	p.Launcher = Launcher{
		NodeActionLoop: true,
		Libraries: map[string][]string{
			"nodejs": strings.Fields(`@azure/openai @langchain/community minio mongodb node-auth0 ollama openai
			openwhisk pg plotly redis uuid`),
			"python": strings.Fields(`PIL auth0 bcrypt boto3 bs4 chess chevron dateutil feedparser httplib2 joblib
			kafka langchain langchain_anthropic langchain_core langchain_milvus langchain_ollama langchain_openai
			langchain_postgres langchain_together langdetect lightgbm minio netifaces nltk numpy ollama openai plotly
			psycopg pymilvus pymongo redis requests scrapy simplejson six sklearn twisted urllib3 yaml`),
		},
	}
	return p
}

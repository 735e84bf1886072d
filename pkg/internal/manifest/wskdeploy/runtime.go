package wskdeploy

import (
	"slices"
	"strings"
)

// normalizeRuntime returns the kind that the specification's spellings stand for.
func normalizeRuntime(written string) string {
	switch runtime := strings.Replace(strings.ToLower(written), "@", ":", 1); {
	case runtime == "", runtime == "language:default":
		return ""
	case runtime == "java8":
		return "java:8"
	case !strings.Contains(runtime, ":"):
		return runtime + ":default"
	default:
		return runtime
	}
}

func familyOf(file string) string {
	return map[string]string{
		".js": "nodejs", ".cjs": "nodejs", ".mjs": "nodejs", ".py": "python", ".java": "java", ".jar": "java",
		".swift": "swift", ".php": "php", ".rb": "ruby", ".go": "go", ".rs": "rust",
	}[extension(file)]
}

// isKnownFamily reports whether a family surely cannot run another's files.
func isKnownFamily(family string) bool {
	return slices.Contains([]string{"nodejs", "python", "java", "swift", "php", "ruby", "go", "rust", "dotnet", "ballerina"}, family)
}

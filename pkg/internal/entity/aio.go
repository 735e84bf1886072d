package entity

import "strings"

// IsAioTokenVariable reports whether a variable holds a token with which Adobe's aio signs in, such as
// AIO_IMS_CONTEXTS_CLI_ACCESS__TOKEN_TOKEN. Such a token reaches all that its owner has at Adobe.
func IsAioTokenVariable(name string) bool {
	name = strings.ToUpper(name)
	return strings.HasPrefix(name, "AIO_IMS_") && (strings.Contains(name, "_ACCESS__TOKEN") || strings.Contains(name, "_REFRESH__TOKEN"))
}

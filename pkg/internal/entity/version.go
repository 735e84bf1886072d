package entity

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// FirstVersion is the version of a new entity that declares none.
const FirstVersion = "0.0.1"

// NormalizeVersion returns a version as the server stores it: 1.0 becomes 1.0.0.
func NormalizeVersion(text string) (string, error) {
	parts, ok := parseVersion(text)
	if !ok {
		return "", fmt.Errorf("%q is no valid version: OpenWhisk takes up to three numbers, such as 1.2.0, with no suffix and not all zero", text)
	}
	return formatVersion(parts), nil
}

// NextVersion raises the patch number of a live version.
func NextVersion(live string) string {
	parts, ok := parseVersion(live)
	if !ok || parts[2] == math.MaxInt32 {
		return FirstVersion
	}
	parts[2]++
	return formatVersion(parts)
}

func parseVersion(text string) (parts [3]uint64, ok bool) {
	for i, field := range strings.Split(text, ".") {
		number, err := strconv.ParseUint(field, 10, 31)
		if err != nil || i >= len(parts) {
			return parts, false
		}
		parts[i] = number
	}
	return parts, parts != [3]uint64{}
}

func formatVersion(parts [3]uint64) string {
	return fmt.Sprintf("%d.%d.%d", parts[0], parts[1], parts[2])
}

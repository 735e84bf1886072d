package entity

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// JSON is a user's JSON in canonical form, so that equal values are equal
// strings: compact, keys sorted, 1.0 written as 1.
type JSON string

// ParseJSON puts JSON text in canonical form. Its error quotes nothing, as the
// text may be secret.
func ParseJSON(text []byte) (JSON, error) {
	if isPlainScalar(text) {
		return JSON(text), nil
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var value any
	// Decode alone would accept trailing text.
	if !json.Valid(text) || decoder.Decode(&value) != nil {
		return "", errors.New("not valid JSON")
	}
	return Encode(transform(value, normalizeNumber)), nil
}

// isPlainScalar is a fast check for the commonest values that are canonical already.
func isPlainScalar(text []byte) bool {
	if len(text) < 2 || text[0] != '"' || text[len(text)-1] != '"' {
		return string(text) == "true" || string(text) == "false"
	}
	return !slices.ContainsFunc(text[1:len(text)-1], func(b byte) bool { return b < ' ' || b > '~' || b == '"' || b == '\\' })
}

// String returns the JSON string that holds text.
func String(text string) JSON { return Encode(text) }

// Bool returns true or false as JSON.
func Bool(value bool) JSON { return JSON(strconv.FormatBool(value)) }

// Text returns the text of a JSON string.
func (j JSON) Text() (text string, ok bool) {
	return text, strings.HasPrefix(string(j), `"`) && json.Unmarshal([]byte(j), &text) == nil
}

// ApproxEqual reports whether two values are equal once their numbers have passed
// through float64, as those in the server's lists have.
func (j JSON) ApproxEqual(other JSON) bool {
	if j == other {
		return true
	}
	var a, b any
	return json.Unmarshal([]byte(j), &a) == nil && json.Unmarshal([]byte(other), &b) == nil && reflect.DeepEqual(a, b)
}

// MarshalJSON writes the value as it is.
func (j JSON) MarshalJSON() ([]byte, error) {
	if j == "" {
		return []byte("null"), nil
	}
	return []byte(j), nil
}

// UnmarshalJSON reads any value.
func (j *JSON) UnmarshalJSON(text []byte) (err error) {
	*j, err = ParseJSON(text)
	return err
}

// Encode returns the compact JSON of a value that cannot fail to encode: strings,
// decoded JSON, valid JSON values, and structs, maps and slices of those.
func Encode(value any) JSON {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return JSON(strings.TrimSuffix(out.String(), "\n"))
}

// transform replaces every part of a decoded JSON value by what replace returns for it.
func transform(value any, replace func(any) any) any {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			value[i] = transform(item, replace)
		}
	case map[string]any:
		for key, item := range value {
			value[key] = transform(item, replace)
		}
	}
	return replace(value)
}

// normalizeNumber keeps a whole number exact, and gives any other number the
// form that it also has after passing through Kubernetes.
func normalizeNumber(value any) any {
	text, _ := value.(json.Number)
	if text == "" {
		return value
	}
	number, err := text.Float64()
	switch {
	case err == nil && number == 0:
		return 0 // The server has no negative zero.
	case err == nil && strings.ContainsAny(text.String(), ".eE"):
		return number
	default:
		return value
	}
}

// Value is a parameter, an environment variable or an annotation.
type Value struct {
	JSON JSON
	// Env delivers a parameter as an environment variable.
	Env bool
	// Secret values are never shown, and stay out of digests.
	Secret bool
	// Encryption is the server's name for the scheme under which JSON is ciphertext, if it is. Ciphertext
	// cannot be compared, but it can be sent back.
	Encryption string
	// Kept says that a desired secret was not at hand, and is as the server has it.
	Kept bool
	// Source says where a desired secret came from. It is nil if the secret cannot be looked up again.
	Source *ValueSource
}

// IsEncrypted reports whether the value is ciphertext from the server.
func (v Value) IsEncrypted() bool { return v.Encryption != "" }

// IsMissing reports whether the value is a secret that is not at hand.
func (v Value) IsMissing() bool { return v.Secret && v.JSON == "" }

// Values holds values by name.
type Values map[string]Value

// Keys returns the names in order.
func (v Values) Keys() []string { return slices.Sorted(maps.Keys(v)) }

// Size returns what the server counts against its limit, which is the keys plus the JSON values.
func (v Values) Size() int64 {
	var size int64
	for key, value := range v {
		size += int64(len(key) + len(value.JSON))
	}
	return size
}

package wskdeploy

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
)

// inputType is the declared type of an input.
type inputType struct {
	// zero is the value of an input that is given none.
	zero entity.JSON
	// noun says in messages what a variable must hold. It is empty for a string.
	noun string
	// shape is a regular expression for the JSON that a variable must hold.
	shape string
	// structured says that a string in the manifest is read as JSON too.
	structured bool
}

// typeWords returns the names of types that, as an input's value, stand for the type's zero value.
func typeWords() []string { return []string{"string", "integer", "float", "boolean", "json"} }

func parseType(name string) (inputType, bool) {
	switch strings.ToLower(name) {
	case "", "string", "string16", "string64", "string256", "version", "timestamp", "scalar-unit", "scalar-unit.size", "scalar-unit.time":
		return inputType{zero: kit.EmptyString}, true
	case "integer", "int", "int8", "int16", "int32", "int64", "long":
		return inputType{zero: "0", noun: "a whole number", shape: `^-?[0-9]+$`}, true
	case "float", "float32", "float64", "double", "number":
		return inputType{zero: "0", noun: "a number", shape: `^-?[0-9]`}, true
	case "boolean", "bool":
		return inputType{zero: "false", noun: "true or false", shape: `^(true|false)$`}, true
	case "json", "schema":
		return inputType{zero: "{}", noun: "JSON", structured: true}, true
	case "object", "map":
		return inputType{zero: "{}", noun: "a JSON object", shape: `^\{`, structured: true}, true
	case "array", "list", "slice":
		return inputType{zero: "[]", noun: "a JSON array", shape: `^\[`, structured: true}, true
	case "null":
		return inputType{zero: "null"}, true
	}
	return inputType{zero: kit.EmptyString}, false
}

// convert parses a string that came from variables as the input's type.
func (t inputType) convert(key string, v kit.Value) kit.Value {
	text, isText := v.JSON.Text()
	if t.noun == "" || !isText {
		return v
	}
	v.Parsed = true
	v.Source = v.Source.Parsed()
	if on, ok := parseFlag(text); ok && t.zero == "false" && text != string(entity.Bool(on)) {
		text = string(entity.Bool(on))
		v.Source = nil // A lookup reads only JSON's own spelling.
	}
	switch parsed, err := entity.ParseJSON([]byte(text)); {
	case text == "":
		v.JSON = t.zero
		if v.Source != nil && v.Source.Default != nil {
			v.Source.Default = &entity.ValueSource{Kind: entity.SourceText, Text: string(t.zero)}
		}
	case err == nil && regexp.MustCompile(t.shape).MatchString(string(parsed)):
		v.JSON = parsed
	default:
		v.Err = diag.Advise(fmt.Errorf("the value of the input %q is not %s", key, t.noun), "correct the value or the type")
	}
	return v
}

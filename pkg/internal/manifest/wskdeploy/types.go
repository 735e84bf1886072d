package wskdeploy

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// inputType is what an input is declared as. The zero type is none.
type inputType struct {
	// zero is the value of an input that has none.
	zero entity.JSON
	// noun and shape say what a variable must hold. They are empty for a text.
	noun  string
	shape *regexp.Regexp
	// structured says that a text in the manifest is read as JSON too.
	structured bool
}

var (
	integerShape = regexp.MustCompile(`^-?[0-9]+$`)
	numberShape  = regexp.MustCompile(`^-?[0-9]`)
	booleanShape = regexp.MustCompile(`^(true|false)$`)
	objectShape  = regexp.MustCompile(`^\{`)
	arrayShape   = regexp.MustCompile(`^\[`)
	anyShape     = regexp.MustCompile(``)
)

// typeWords are the types that stand for their zero in the single-line form.
func typeWords() []string { return []string{"string", "integer", "float", "boolean", "json"} }

func parseType(name string) (inputType, bool) {
	switch strings.ToLower(name) {
	case "", "string", "string16", "string64", "string256", "version", "timestamp", "scalar-unit", "scalar-unit.size", "scalar-unit.time":
		return inputType{zero: emptyText}, true
	case "integer", "int", "int8", "int16", "int32", "int64", "long":
		return inputType{zero: "0", noun: "a whole number", shape: integerShape}, true
	case "float", "float32", "float64", "double", "number":
		return inputType{zero: "0", noun: "a number", shape: numberShape}, true
	case "boolean", "bool":
		return inputType{zero: "false", noun: "true or false", shape: booleanShape}, true
	case "json", "schema":
		return inputType{zero: "{}", noun: "JSON", shape: anyShape, structured: true}, true
	case "object", "map":
		return inputType{zero: "{}", noun: "a JSON object", shape: objectShape, structured: true}, true
	case "array", "list", "slice":
		return inputType{zero: "[]", noun: "a JSON array", shape: arrayShape, structured: true}, true
	case "null":
		return inputType{zero: "null"}, true
	}
	return inputType{zero: emptyText}, false
}

// convert gives the type to a text that variables have made.
func (t inputType) convert(key string, v value) value {
	text, isText := v.json.Text()
	if t.shape == nil || !isText {
		return v
	}
	v.parsed = true
	if on, ok := parseFlag(text); ok && t.shape == booleanShape {
		text = string(entity.Bool(on))
	}
	switch parsed, err := entity.ParseJSON([]byte(text)); {
	case text == "":
		v.json = t.zero
	case err == nil && t.shape.MatchString(string(parsed)):
		v.json = parsed
	default:
		v.flaw = fmt.Sprintf("the value of the input %q is not %s; correct the value or the type", key, t.noun)
	}
	return v
}

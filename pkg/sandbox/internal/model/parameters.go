package model

import (
	"maps"
	"slices"

	"github.com/wskctl/wskctl/pkg/sandbox/internal/apierror"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/jsonvalue"
)

// Parameter is the value of a parameter or an annotation.
type Parameter struct {
	Value any `json:"value"`
	// Init delivers the value as an environment variable.
	Init bool `json:"init,omitempty"`
	// Encryption names the scheme under which Value is ciphertext.
	Encryption string `json:"encryption,omitempty"`
}

// Parameters are an entity's parameters or its annotations. In a request,
// nil means that none were sent.
type Parameters map[string]Parameter

// ParametersOf makes plain parameters of an object's members.
func ParametersOf(values jsonvalue.Object) Parameters {
	parameters := Parameters{}
	parameters.Set(values)
	return parameters
}

// Set adds an object's members to p, which must not belong to a stored entity.
func (p Parameters) Set(values jsonvalue.Object) {
	for key, value := range values {
		p[key] = Parameter{Value: value}
	}
}

// MarshalJSON writes the {key, value} array of the API, sorted by key.
func (p Parameters) MarshalJSON() ([]byte, error) {
	type pair struct {
		Key string `json:"key"`
		Parameter
	}
	pairs := make([]pair, 0, len(p))
	for _, key := range slices.Sorted(maps.Keys(p)) {
		pairs = append(pairs, pair{key, p[key]})
	}
	return jsonvalue.Encode(pairs), nil
}

// Values returns the parameters as an action sees them.
func (p Parameters) Values() jsonvalue.Object {
	values := make(jsonvalue.Object, len(p))
	for key, parameter := range p {
		values[key] = parameter.Value
	}
	return values
}

// IsTrue reports whether key is set to the JSON boolean true.
func (p Parameters) IsTrue(key string) bool {
	flag, _ := p[key].Value.(bool)
	return flag
}

// listed returns p as lists show it. The database's views run in JavaScript, which rounds
// large numbers.
func (p Parameters) listed() Parameters {
	rounded := make(Parameters, len(p))
	for key, parameter := range p {
		parameter.Value = jsonvalue.ThroughFloat64(parameter.Value)
		rounded[key] = parameter
	}
	return rounded
}

// or returns p if it was sent, and otherwise kept.
func (p Parameters) or(kept Parameters) Parameters {
	if p == nil {
		return kept
	}
	return p
}

func (p Parameters) size() int {
	size := 0
	for key, parameter := range p {
		size += len(key) + len(jsonvalue.Encode(parameter.Value))
	}
	return size
}

func readParameters(value any) (Parameters, error) {
	malformed := apierror.Malformed("parameters malformed!")
	items, ok := value.([]any)
	if !ok {
		return nil, malformed
	}
	parameters := make(Parameters, len(items))
	for _, item := range items {
		pair, _ := item.(jsonvalue.Object)
		key, hasKey := pair["key"].(string)
		content, hasValue := pair["value"]
		flag, hasInit := pair["init"]
		isInit, isBool := flag.(bool)
		scheme, isText := pair["encryption"].(string)
		if !hasKey || !hasValue || (hasInit && !isBool) || (pair["encryption"] != nil && !isText) {
			return nil, malformed
		}
		parameters[key] = Parameter{Value: content, Init: isInit, Encryption: scheme}
	}
	return parameters, nil
}

package aio

import (
	"bytes"
	"encoding/json"
	"strconv"

	"github.com/hjson/hjson-go/v4"

	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
)

var hjsonErrorLine = lazyregexp.New(` at line (\d+),\d+ >>> `)

// Parse reads a file of settings, whose lines end in line feeds. It is Hjson if it starts with a brace,
// and YAML otherwise. The root is nil if the file is empty.
func Parse(text []byte) (*document.Node, *document.Error) {
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) && !json.Valid(text) && len(text) <= document.MaxSize {
		var err *document.Error
		text, err = hjsonToJSON(text)
		if err != nil {
			return nil, err
		}
	}
	for doc := range document.Parse(text) {
		if doc.Err == nil && !doc.Root.Is(document.Map, document.Null) {
			return nil, &document.Error{Line: doc.Root.Line, Message: "the settings are not a map", Remedy: "write them as JSON or YAML"}
		}
		return doc.Root, doc.Err
	}
	return nil, nil
}

// hjsonToJSON returns one line of JSON.
func hjsonToJSON(text []byte) ([]byte, *document.Error) {
	var values any
	err := hjson.Unmarshal(text, &values)
	if err == nil {
		text, err = json.Marshal(values)
	}
	if err == nil {
		return text, nil
	}
	// The library's message quotes the file, which holds secrets.
	invalid := &document.Error{Message: "the file starts as JSON, but is not valid", Remedy: "check the quotes and the brackets"}
	if match := hjsonErrorLine().FindStringSubmatch(err.Error()); match != nil {
		invalid.Line, _ = strconv.Atoi(match[1])
	}
	return nil, invalid
}

package web

import (
	"mime"
	"strings"
)

const (
	jsonType = "application/json"
	formType = "application/x-www-form-urlencoded"
	htmlType = "text/html"
	svgType  = "image/svg+xml"
	textType = "text/plain"
)

type mediaType struct {
	name       string
	parameters map[string]string
}

func parseMediaType(header string) (mediaType, bool) {
	name, parameters, err := mime.ParseMediaType(header)
	return mediaType{name: name, parameters: parameters}, err == nil && strings.Contains(name, "/")
}

func (m mediaType) isJSON() bool { return m.name == jsonType || strings.HasSuffix(m.name, "+json") }

// isText reports whether a body of this type travels as a string rather than
// in base64. The server decides by a table, and by a charset for other types.
func (m mediaType) isText() bool {
	family, subtype, _ := strings.Cut(m.name, "/")
	if family != "application" {
		return family == "text"
	}
	switch subtype {
	case "json", "json-patch+json", "merge-patch+json", "vnd.api+json", "javascript", "x-www-form-urlencoded",
		"xml", "xml-dtd", "xhtml+xml", "atom+xml", "rss+xml", "soap+xml":
		return true
	case "octet-stream", "pdf", "zip", "gzip":
		return false
	default:
		return m.parameters["charset"] != ""
	}
}

// header returns the Content-Type of a response. JSON implies its charset.
func (m mediaType) header() string {
	header := mime.FormatMediaType(m.name, m.parameters)
	if m.isText() && !m.isJSON() && m.parameters["charset"] == "" {
		header += "; charset=UTF-8"
	}
	return header
}

package appbuilder

import (
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
)

// maxLiteralSize also bounds how deeply a literal can nest.
const maxLiteralSize = 64 << 10

// scriptToken matches a comment, a string without escapes, a regular expression, a word or one other character.
var scriptToken = lazyregexp.New(`//.*|/\*(?s:.*?)\*/|"[^"\\\n]*"|'[^'\\\n]*'|/(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.)*\])+/[a-z]*|[\w$]+|\S`)

// exportedLiteral returns what webpack.cjs would, for a file that does nothing but export an object literal.
// Most configurations are of that kind, and so can be read where nothing may run.
func exportedLiteral(text string) (configs entity.JSON, ok bool) {
	if len(text) > maxLiteralSize {
		return "", false
	}
	tokens := slices.DeleteFunc(scriptToken().FindAllString(text, -1), func(token string) bool {
		return strings.HasPrefix(token, "//") || strings.HasPrefix(token, "/*")
	})
	var converted strings.Builder
	for i, token := range tokens {
		switch isKey := i+1 < len(tokens) && tokens[i+1] == ":"; {
		case len(token) > 1 && (token[0] == '"' || token[0] == '\''):
			converted.WriteString(string(entity.String(token[1 : len(token)-1])))
		case len(token) > 1 && token[0] == '/':
			converted.WriteString(`{"` + keyCode + `":true}`)
		case isKey:
			converted.WriteString(string(entity.String(token)))
		default:
			converted.WriteString(token)
		}
		converted.WriteByte(' ')
	}
	statement := strings.TrimLeft(strings.TrimPrefix(converted.String(), `"use strict"`), "; ")
	literal, isExport := strings.CutPrefix(strings.TrimRight(statement, "; "), "module . exports = {")
	data, err := hujson.Standardize([]byte("{" + literal))
	return entity.JSON("[" + string(data) + "]"), isExport && err == nil
}

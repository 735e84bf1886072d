package dotenv

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
)

// These are the parts of an assignment. White space is as JavaScript defines it, and includes line
// ends.
const (
	nodeSpace     = `[\s\v\pZ\x{FEFF}]`
	nodeName      = nodeSpace + `*(?:export` + nodeSpace + `+)?([\w.-]+)`
	nodeSeparator = `(?:` + nodeSpace + `*=|:` + nodeSpace + `)`
	nodeQuoted    = nodeSpace + `*(?:'(?:\\'|[^'])*'|"(?:\\"|[^"])*"|\x60(?:\\\x60|[^\x60])*\x60)`
	nodeEnd       = nodeSpace + `*(?:#.*)?$`
)

var nodeAssignment = lazyregexp.New(`(?m)^` + nodeName + nodeSeparator + `(` + nodeQuoted + `|[^#\n]+)?` + nodeEnd)

// parseNode reads a file as DigitalOcean's deployer does: as JSON if it is
// valid JSON, and otherwise by picking out the assignments.
func (f *File) parseNode(text string) {
	matches := nodeAssignment().FindAllStringSubmatchIndex(text, -1)
	if startsAsJSON(text) && (len(matches) == 0 || json.Valid([]byte(text))) {
		f.parseJSON([]byte(text))
		return
	}
	line := 1
	end := 0
	for _, match := range matches {
		f.warnSkipped(text[end:match[0]], line)
		line += strings.Count(text[end:match[2]], "\n")
		value := ""
		if match[4] >= 0 {
			value = nodeValue(text[match[4]:match[5]])
		}
		f.Variables[text[match[2]:match[3]]] = Variable{value, line}
		end = match[1]
		line += strings.Count(text[match[2]:end], "\n")
	}
	f.warnSkipped(text[end:], line)
}

// addUpperCase also sets each variable under its name in upper case, unless that name is set itself.
func (f *File) addUpperCase() {
	for _, name := range slices.Sorted(maps.Keys(f.Variables)) {
		upper := strings.ToUpper(name)
		if _, taken := f.Variables[upper]; !taken {
			f.Variables[upper] = f.Variables[name]
		}
	}
}

// warnSkipped reports the first line between two assignments that is no comment.
func (f *File) warnSkipped(text string, line int) {
	for skipped := range strings.Lines(text) {
		if trimmed := strings.TrimFunc(skipped, isNodeSpace); trimmed != "" && trimmed[0] != '#' {
			f.Diagnostics.Warnf(diag.Ignored, f.At(line), "the line is no assignment, and is skipped as dotenv does").
				Advisef("write NAME=value, with quotes around a value of several lines")
			return
		}
		line++
	}
}

// nodeValue removes one pair of quotes. The only escapes are line ends, and
// only after a double quote.
func nodeValue(written string) string {
	written = strings.TrimFunc(written, isNodeSpace)
	value := written
	if last := len(written) - 1; last > 0 && written[0] == written[last] && strings.ContainsAny(written[:1], "'\"`") {
		value = written[1:last]
	}
	if strings.HasPrefix(written, `"`) {
		return strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace(value)
	}
	return value
}

func isNodeSpace(r rune) bool { return unicode.IsSpace(r) && r != '\u0085' || r == '\uFEFF' }

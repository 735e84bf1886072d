package appbuilder

import (
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

const stageProduction = "prod"

// reference matches $NAME, ${NAME}, ${ NAME } and ${NAME:-default}.
var reference = lazyregexp.New(`\$(?:([\w-]+)|\{ *([\w-]+) *(:-[^{}]*)?\})`)

// variable looks a name up as it is written, and then in upper case.
func (l *loader) variable(name string) (text string, set bool) {
	return l.In.Variable(l.spelling(name))
}

// spelling returns the name under which a variable is set, or else the name as it is written.
func (l *loader) spelling(name string) string {
	for _, candidate := range []string{name, strings.ToUpper(name)} {
		if _, set := l.In.Variable(candidate); set {
			return candidate
		}
	}
	return name
}

// split cuts a string into text and variables.
func (l *loader) split(text string) []kit.Part {
	var parts []kit.Part
	end := 0
	for _, match := range reference().FindAllStringIndex(text, -1) {
		groups := reference().FindStringSubmatch(text[match[0]:match[1]])
		bare := groups[1]
		part := kit.Part{Name: l.spelling(bare + groups[2])}
		// What looks like a price or a placeholder, such as $5, is a variable only if it is set.
		if _, set := l.variable(part.Name); !set && bare != "" && strings.ContainsAny(bare[:1], "0123456789-") {
			continue
		}
		if fallback, ok := strings.CutPrefix(groups[3], ":-"); ok {
			part.Default = []kit.Part{{Text: fallback}}
		}
		if match[0] > end {
			parts = append(parts, kit.Part{Text: text[end:match[0]]})
		}
		parts = append(parts, part)
		end = match[1]
	}
	if end < len(text) || parts == nil {
		parts = append(parts, kit.Part{Text: text[end:]})
	}
	return parts
}

// expand fills in a string's variables. Projects list optional variables that nobody sets, so an
// unset one is empty, and gets only a warning.
func (l *loader) expand(f kit.Field) kit.Value {
	if _, isDate := asDate(f.Node); isDate {
		return verbatim(f)
	}
	parts := l.split(f.Node.Text)
	for _, part := range parts {
		if part.Name == "" || part.Default != nil {
			continue
		}
		if _, set := l.variable(part.Name); !set {
			l.Unset = append(l.Unset, resource.Unset{Name: part.Name, Position: f.At, Use: resource.InValue, Optional: true})
		}
	}
	return l.Expand(l.optional, f.At, parts...)
}

// optional is the kit.Lookup for which an unset variable is an empty one.
func (l *loader) optional(name string, at diag.Position) kit.Value {
	text, _ := l.variable(name)
	return kit.Variable(name, text, true, at)
}

// required is the kit.Lookup for which an empty variable is an unset one.
func (l *loader) required(name string, at diag.Position) kit.Value {
	text, _ := l.variable(name)
	return kit.Variable(name, text, text != "", at)
}

package digitalocean

import (
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
	"github.com/wskctl/wskctl/pkg/internal/manifest/dotenv"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
	"github.com/wskctl/wskctl/pkg/internal/manifest/layout"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

// substitution records how a value was made from variables or a file.
type substitution struct {
	// variable is the variable's name, if the value is that variable and nothing else.
	variable string
	// parsed says that the text was read as JSON.
	parsed bool
	// source says how the text is made from variables. It is nil if it cannot be made again.
	source *entity.ValueSource
	// expandedMap says that the value is a map of variables, each of which has a substitution of its own.
	expandedMap bool
	unset       []resource.Unset
	// unknown says that the value could not be made, for a reason that is reported elsewhere.
	unknown bool
}

// useFor records what the value is used for. Of several uses, the one that most commands need wins.
func (sub *substitution) useFor(use resource.Use) {
	for i := range sub.unset {
		sub.unset[i].Use = min(sub.unset[i].Use, use)
	}
}

// substitute replaces the tokens in a document that was parsed from the template.
func (r *reader) substitute(root *document.Node) {
	done := map[*document.Node]bool{} // Aliases share their nodes.
	for _, node := range slices.Collect(root.Walk) {
		if done[node] {
			r.Spend(resource.Cost{Values: 1, Text: len(node.Text)})
			continue
		}
		done[node] = true
		r.adjust(node)
		for i := range node.Fields {
			r.substituteKey(node, &node.Fields[i])
		}
		if node.Kind == document.String && strings.Contains(node.Text, tokenStart) {
			r.substituteValue(node)
		}
	}
}

// adjust gives a node the line numbers of project.yml in place of the template's. It also reads
// the node as DigitalOcean's YAML 1.2 does, in which a word such as yes is a string.
func (r *reader) adjust(node *document.Node) {
	node.Line = r.template.line(node.Line)
	if node.Kind == document.Bool && node.Err != nil {
		*node = document.Node{Kind: document.String, Line: node.Line, Text: node.Text}
	}
	for i := range node.Fields {
		field := &node.Fields[i]
		field.Line = r.template.line(field.Line)
		if field.KubectlOnly {
			field.Err = nil
		}
	}
}

func (r *reader) substituteKey(parent *document.Node, field *document.Field) {
	if !strings.Contains(field.Key, tokenStart) {
		return
	}
	var sub substitution
	field.Key = r.expand(field.Key, &sub)
	sub.useFor(resource.InField)
	r.Unset = append(r.Unset, sub.unset...)
	if sub.unknown {
		r.substitutions[parent] = &substitution{unknown: true}
	}
}

func (r *reader) substituteValue(node *document.Node) {
	p, whole := r.template.placeholders[node.Text]
	sub := &substitution{}
	r.substitutions[node] = sub
	if node.Plain && p.form == formMap {
		sub.expandedMap = true
		r.expandMap(node, p)
		return
	}
	node.Text = r.expand(node.Text, sub)
	if p.form == formVariable && p.fallback == nil {
		sub.variable = p.names[0]
	}
	// DigitalOcean substitutes before it parses, so an unquoted placeholder may become a number or a list.
	if value, parsed := layout.InferType(node.Text); whole && node.Plain && parsed && !sub.unknown {
		r.replaceWithJSON(node, value, sub)
	}
}

// expandMap turns a node into a map with an entry for each of a placeholder's variables.
func (r *reader) expandMap(node *document.Node, p placeholder) {
	node.Kind = document.Map
	node.Text = ""
	for _, name := range slices.Compact(slices.Sorted(slices.Values(p.names))) {
		sub := &substitution{variable: name}
		variable := r.lookUp(name, p, sub)
		sub.source = variable.Source
		value := &document.Node{Kind: document.String, Line: node.Line, Text: variable.Text()}
		r.substitutions[value] = sub
		node.Fields = append(node.Fields, document.Field{Key: name, Line: node.Line, Value: value})
	}
}

// replaceWithJSON replaces a scalar with a JSON value. The node keeps its text, for use in env.
func (r *reader) replaceWithJSON(node *document.Node, value entity.JSON, sub *substitution) {
	parsed, err := kit.ParseJSON(kit.Field{At: r.line(node.Line)}, value)
	if err != nil {
		r.Errorf(diag.InvalidValue, parsed.At, "the substituted value cannot be used: %v", err)
		sub.unknown = true
		return
	}
	r.Spend(resource.CostOf(parsed.Node))
	for part := range parsed.Node.Walk {
		r.substitutions[part] = &substitution{}
	}
	for _, field := range parsed.Node.Fields {
		r.substitutions[field.Value].source = sub.source.Select(field.Key)
	}
	parsed.Node.Text = node.Text
	*node = *parsed.Node
	sub.parsed = true
}

// expand replaces the tokens in text.
func (r *reader) expand(text string, sub *substitution) string {
	var expanded strings.Builder
	var source kit.SourceBuilder
	add := func(v kit.Value) {
		expanded.WriteString(v.Text())
		source.Add(v)
	}
	end := 0
	for _, span := range token().FindAllStringIndex(text, -1) {
		add(plainText(text[end:span[0]]))
		add(r.expandToken(text[span[0]:span[1]], sub))
		end = span[1]
	}
	add(plainText(text[end:]))
	sub.source = source.Source()
	return expanded.String()
}

func plainText(text string) kit.Value { return kit.Value{JSON: entity.String(text)} }

func (r *reader) expandToken(found string, sub *substitution) kit.Value {
	p, ok := r.template.placeholders[found] // An escape in a YAML string can spell any token.
	switch {
	case !ok || r.OverBudget():
		return plainText(found)
	case p.form == formText:
		return plainText(tokenStart)
	case p.form == formVariable:
		return r.lookUp(p.names[0], p, sub)
	case p.form == formFile:
		return kit.Value{JSON: entity.String(r.readValues(p, sub)), Secret: true}
	case p.form == formMap:
		return r.lookUpAll(p, sub)
	default:
		r.Errorf(diag.Syntax, r.line(p.line), "${ or $( starts no substitution here").
			Advisef("write ${NAME}, ${NAME:-default}, ${<file} or $(NAME NAME), or put such text in a variable")
		sub.unknown = true
		return plainText("")
	}
}

func (r *reader) lookUp(name string, p placeholder, sub *substitution) kit.Value {
	v := r.Expand(r.Lookup, r.line(p.line), kit.Part{Name: name, Default: p.fallback})
	sub.unset = append(sub.unset, v.Unset...)
	sub.unknown = sub.unknown || r.IsUnset(v)
	return v
}

// lookUpAll returns a placeholder's variables as the text of a JSON object.
func (r *reader) lookUpAll(p placeholder, sub *substitution) kit.Value {
	values := map[string]string{}
	var source kit.SourceBuilder
	source.AddText("{")
	for i, name := range slices.Compact(slices.Sorted(slices.Values(p.names))) {
		variable := r.lookUp(name, p, sub)
		values[name] = variable.Text()
		source.AddText(kit.Comma(i) + string(entity.String(name)) + ":")
		source.AddJSON(variable)
	}
	source.AddText("}")
	return kit.Value{JSON: entity.String(string(entity.Encode(values))), Secret: true, Source: source.Source()}
}

// readValues returns a JSON or dotenv file as JSON.
func (r *reader) readValues(p placeholder, sub *substitution) string {
	before := len(r.Diagnostics)
	defer func() { sub.unknown = sub.unknown || r.Diagnostics[before:].HasErrors() }()
	file, found := r.Require(strings.TrimLeft(p.names[0], "/"), r.line(p.line))
	if !found {
		return ""
	}
	text, _ := r.Read(file.Path)
	r.Cost.Text += len(text)
	if value, err := entity.ParseJSON([]byte(text)); err == nil {
		return string(value)
	}
	env := dotenv.Parse(r.At(file.Path, 0).File, []byte(text), resource.NodeEnv)
	r.Diagnostics = append(r.Diagnostics, env.Diagnostics...)
	values := map[string]string{}
	for name, variable := range env.Variables {
		values[name] = variable.Value
	}
	if len(values) == 0 && !r.Diagnostics[before:].HasErrors() {
		r.Errorf(diag.MissingField, r.line(p.line), "the file %s has no values", p.names[0]).
			Advisef("add them, or remove the substitution")
	}
	return string(entity.Encode(values))
}

// recordUnset records the unset variables. It runs last, when it is known what each value is used for.
func (r *reader) recordUnset(root *document.Node) {
	for node := range root.Walk {
		if sub := r.substitutions[node]; sub != nil {
			r.Unset = append(r.Unset, sub.unset...)
			sub.unset = nil
		}
	}
}

package digitalocean

import (
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
)

// textSource returns the source of a substituted node's text, or nil.
func (r *reader) textSource(node *document.Node) *entity.ValueSource {
	var source kit.SourceBuilder
	if sub := r.substitutions[node]; sub != nil {
		source.Add(kit.Value{Secret: true, Source: sub.source})
	}
	return source.Source()
}

// jsonSource returns the source of a node's value, or nil if it has no substitutions or one that cannot be repeated.
func (r *reader) jsonSource(node *document.Node) *entity.ValueSource {
	if sub := r.substitutions[node]; sub != nil && !sub.expandedMap {
		return sub.valueSource()
	}
	var source kit.SourceBuilder
	r.addJSON(&source, node)
	return source.Source().Parsed()
}

func (sub *substitution) valueSource() *entity.ValueSource {
	if sub.parsed {
		return sub.source.Parsed()
	}
	return sub.source
}

func (r *reader) addJSON(source *kit.SourceBuilder, node *document.Node) {
	sub := r.substitutions[node]
	switch {
	case sub != nil && node.Kind == document.String:
		source.AddJSON(kit.Value{JSON: kit.EmptyString, Secret: true, Source: sub.valueSource()})
	case sub != nil && !sub.expandedMap:
		source.Add(kit.Value{Secret: true, Source: sub.valueSource()})
	case node.Kind == document.String:
		source.AddText(string(entity.String(node.Text)))
	case node.Kind == document.List:
		source.AddText("[")
		for i, item := range node.Items {
			source.AddText(kit.Comma(i))
			r.addJSON(source, item)
		}
		source.AddText("]")
	case node.Kind == document.Map:
		source.AddText("{")
		for i, field := range node.Fields {
			source.AddText(kit.Comma(i) + string(entity.String(field.Key)) + ":")
			r.addJSON(source, field.Value)
		}
		source.AddText("}")
	default:
		source.AddText(node.Literal)
	}
}

package openserverless

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
	"github.com/wskctl/wskctl/pkg/internal/manifest/layout"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

// flag is a flag of the wsk command line.
type flag struct {
	short string
	// usage has a name for each word that follows the flag, such as "KEY VALUE".
	usage string
	apply func(call)
}

// flags are the flags of one wsk command, by their long names.
type flags map[string]flag

// call is one use of a flag.
type call struct {
	*reader
	name string
	at   diag.Position
	args []word
}

// withCommonFlags adds the flags that both functions and packages have to those of one of them.
func withCommonFlags(d *kit.Builder, own flags) flags {
	nothing := func(call) {}
	maps.Copy(own, flags{
		"--param":           {"-p", "KEY VALUE", func(c call) { c.putPair(d, kit.Parameters) }},
		"--annotation":      {"-a", "KEY VALUE", func(c call) { c.putPair(d, kit.Annotations) }},
		"--param-file":      {"-P", "FILE", func(c call) { c.putFile(d, kit.Parameters) }},
		"--annotation-file": {"-A", "FILE", func(c call) { c.putFile(d, kit.Annotations) }},
		"--del-annotation":  {"", "KEY", nothing}, // An annotation that is not declared is removed anyway.
		"--verbose":         {"-v", "", nothing},
		"--debug":           {"-d", "", nothing},
	})
	return own
}

// applyFlags reads the flags in a file's text.
func (r *reader) applyFlags(known flags, file, text string, bare bool) {
	for number, line := range flagLines(text, bare) {
		words, err := splitWords(line)
		if err != nil {
			r.Errorf(diag.Syntax, r.At(file, number), "%v", err)
		}
		r.Spend(resource.Cost{Values: len(words), Text: len(line)})
		for previous := ""; len(words) > 0 && !r.OverBudget(); {
			c := call{reader: r, name: previous, at: r.At(file, number)}
			words = c.applyFirst(known, words)
			previous = c.name
		}
	}
}

// applyFirst applies the flag that some words start with, and returns those after it.
func (c *call) applyFirst(known flags, words []word) (rest []word) {
	written, inline, hasInline := strings.Cut(words[0][0].Text, "=")
	if !strings.HasPrefix(written, "-") || len(words[0]) > 1 && !hasInline { // Only a value may have variables.
		c.Errorf(diag.Syntax, c.at, "text follows %s that is no flag", cmp.Or(c.name, "the comment sign")).
			Advisef("put quotes around a value with spaces")
		return nil
	}
	rest = words[1:]
	if hasInline {
		value := slices.Concat(word{{Text: inline}}, words[0][1:])
		if inline == "" && len(value) > 1 {
			value = value[1:]
		}
		rest = slices.Concat([]word{value}, rest)
	}
	c.name = written
	for long, f := range known {
		if f.short == written {
			c.name = long
		}
	}
	f, ok := known[c.name]
	count := len(strings.Fields(f.usage))
	switch {
	case !ok:
		c.Errorf(diag.UnknownField, c.at, "the flag %s%s is not known here", written, diag.Suggest(written, maps.Keys(known))).
			Advisef("correct it, or indent the comment if it is no flag")
	case len(rest) < count:
		c.Errorf(diag.MissingField, c.at, "%s lacks a value", c.name).
			Advisef("write %s %s on one line", c.name, f.usage)
	default:
		c.args = rest[:count]
		f.apply(*c)
		return rest[count:]
	}
	return nil
}

// text returns the first argument, for a field that may be printed.
func (c call) text() (text string, known bool) {
	v := c.Expand(c.Lookup, c.at, c.args[0]...)
	return v.Text(), c.Use(v, resource.InField, c.at)
}

// value reads an argument as wsk does: as JSON if it is valid JSON, and otherwise as a string.
// It also returns the argument's text.
func (c call) value(index int) (value kit.Value, text string) {
	w := c.args[index]
	expanded := c.Expand(c.Lookup, c.at, w...)
	text = expanded.Text()
	value = kit.Value{At: c.at, Secret: expanded.Secret, Source: expanded.Source}
	parsed := false
	switch {
	case !c.Use(expanded, resource.InValue, c.at):
	case !value.Secret:
		value.JSON = expanded.JSON
		if literal, err := entity.ParseJSON([]byte(text)); err == nil {
			value.JSON = literal
		}
	default:
		value.JSON, parsed = layout.InferType(text)
		if parsed {
			value.Source = value.Source.Parsed()
		}
		if structure, source, ok := c.structure(w); ok {
			value.JSON = structure
			value.Source = source
		}
	}
	if len(w) == 1 && w[0].Default == nil {
		value.Variable = w[0].Name
		value.Parsed = parsed
	}
	return value, text
}

// structure reads a word that starts as a JSON list or object. It escapes the values
// of the variables in it, so that their quotes do not end the strings around them.
func (c call) structure(w word) (value entity.JSON, source *entity.ValueSource, ok bool) {
	if strings.IndexAny(strings.TrimSpace(w[0].Text), "[{") != 0 {
		return "", nil, false
	}
	var text strings.Builder
	var parts kit.SourceBuilder
	for _, part := range w {
		if part.Name == "" {
			text.WriteString(part.Text)
			parts.AddText(part.Text)
		} else {
			variable := c.Expand(c.Lookup, c.at, part)
			text.WriteString(string(variable.JSON[1 : len(variable.JSON)-1]))
			parts.AddEscaped(variable)
		}
	}
	value, ok = layout.InferType(text.String())
	return value, parts.Source().Parsed(), ok
}

func (c call) putPair(b *kit.Builder, field string) {
	key, known := c.text()
	value, _ := c.value(1)
	if b.Check(field, known) {
		c.put(b, field, key, value)
	}
}

func (c call) put(b *kit.Builder, field, key string, value kit.Value) {
	if field != kit.Annotations || c.CheckAnnotation(key, c.at) {
		b.Put(field, key, value)
	}
}

func (c call) putFile(b *kit.Builder, field string) {
	written, known := c.text()
	if !b.Check(field, known) {
		return
	}
	file, found := c.Require(written, c.at)
	if !b.Check(field, found) {
		return
	}
	var values map[string]entity.JSON
	text, ok := c.Read(file.Path)
	if ok && json.Unmarshal([]byte(text), &values) != nil {
		c.Errorf(diag.Syntax, c.at, "the file %s holds no JSON object", written).
			Advisef("correct it")
	}
	c.Spend(resource.Cost{Values: len(values), Text: len(text)})
	for _, key := range slices.Sorted(maps.Keys(values)) {
		c.put(b, field, key, kit.Value{JSON: values[key], At: c.at})
	}
}

// choose returns the first argument in lower case if it is one of the choices, and otherwise "".
func (c call) choose(choices ...string) string {
	text, known := c.text()
	text = strings.ToLower(text)
	if slices.Contains(choices, text) {
		return text
	}
	if known {
		c.Errorf(diag.InvalidValue, c.at, "%s cannot be %q", c.name, text).
			Advisef("write one of %s", strings.Join(choices, ", "))
	}
	return ""
}

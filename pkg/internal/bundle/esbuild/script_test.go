package esbuild_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/wskctl/wskctl/pkg/internal/bundle/esbuild"
	"github.com/wskctl/wskctl/pkg/internal/diag"
)

func TestParseScript(t *testing.T) {
	at := func(column int) diag.Position { return diag.Position{File: "f.js", Line: 1, Column: column} }
	for text, want := range map[string]esbuild.Script{
		``:                              {},
		`function main() {}`:            {},
		`require("fs")`:                 {},
		`try { require("a") } catch {}`: {},
		`require("a")`:                  {Packages: []esbuild.Finding{{Text: "a", Position: at(9)}}},
		`export function main() {}`:     {IsModule: true},
		`import "./a"`:                  {IsModule: true, Files: []esbuild.Finding{{Text: "./a", Position: at(8)}}},
		`let a = ;`:                     {Syntax: &esbuild.Finding{Text: `unexpected ";"`, Position: at(9)}},
	} {
		assert.Equal(t, want, esbuild.ParseScript("f.js", text), text)
	}
}

func TestAScriptIsParsedInABatchAsItIsAlone(t *testing.T) {
	texts := []string{
		``, `function main() {}`, `require("fs")`, `require("a")`, `require("0")`, `try { require("a") } catch {}`, `let a = ;`,
		`let a; let a`, `const a = 1; a = 2`, `await 1`, `return 1`, `with (a) {}`, "#!/bin/node", `/* open`, `<a/>`, `let a: number`,
		`import("a")`, `export function main() {}`, `require("./a")`, strings.Repeat(" ", 10_000) + `)`,
	}
	var parser esbuild.ScriptParser
	var parses []func() esbuild.Script
	for i := range 3 * len(texts) {
		parses = append(parses, parser.Add("f.js", texts[i%len(texts)]))
		if i == 1 {
			parses[0]() // Later scripts must not join a batch that has been parsed.
		}
	}
	for i, parse := range parses {
		text := texts[i%len(texts)]
		assert.Equal(t, esbuild.ParseScript("f.js", text), parse(), text)
	}
}

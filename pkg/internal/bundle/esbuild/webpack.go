package esbuild

import (
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
)

var constKeyword = lazyregexp.New(`\b(?:const|let)\b`)

// webpackBanner gives the code the name that webpack has for Node's own require. As the first statement, it
// also keeps an entry's "use strict" from applying to all the packages, some of which would then throw.
const webpackBanner = "var __non_webpack_require__ = require;"

// relaxConstants turns each constant that the errors say is assigned to into a variable, since webpack
// builds such code and esbuild does not. It reports whether it changed any.
func (p *pass) relaxConstants(errors []api.Message) (changed bool) {
	for _, message := range errors {
		file := p.fileAt(message.Location)
		if !p.LikeWebpack || file == "" || !strings.HasSuffix(message.Text, "because it is a constant") || len(message.Notes) == 0 {
			continue
		}
		m := p.modules[file]
		declared := message.Notes[0].Location
		if declared == nil {
			continue
		}
		end := min(lineStart(m.code, declared.Line)+declared.Column, len(m.code))
		keywords := constKeyword().FindAllStringIndex(m.code[:end], -1)
		if len(keywords) == 0 {
			continue
		}
		// The spaces keep the positions as they are.
		start := keywords[len(keywords)-1][0]
		if rest, isConstant := strings.CutPrefix(m.code[start:], "const"); isConstant {
			m.code = m.code[:start] + "let  " + rest
			changed = true
		}
	}
	return changed
}

// advice has the remedies that name a manifest's fields.
type advice struct{ install, external, directory, main string }

func (o Options) advice() advice {
	if o.LikeWebpack {
		return advice{
			install:   "install what the lock file has, as npm ci does",
			external:  "if the runtime has it, list it under externals in a webpack-config.js",
			directory: "point function at a directory",
			main:      "export one, or name another in main",
		}
	}
	return advice{
		install:   "install what the lock file has, as npm ci does, or set install: true in spec.code",
		external:  "if the runtime has it, list it in spec.code.bundle.external",
		directory: "point path at a directory",
		main:      "export one, or name another in spec.main",
	}
}

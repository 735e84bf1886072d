package esbuild

// webpackBanner gives the code the name that webpack has for Node's own require. As the first statement, it
// also keeps an entry's "use strict" from applying to all the packages, some of which would then throw.
const webpackBanner = "var __non_webpack_require__ = require;"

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

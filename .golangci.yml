version: "2"

run:
  timeout: 15m

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/wskctl/wskctl]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errname
    - errorlint
    - exhaustive
    - forbidigo
    - gochecknoglobals
    - gochecknoinits
    - gocognit
    - gocritic
    - godot
    - intrange
    - lll
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go$
        linters: [gochecknoglobals, lll]
      # A pattern or a lookup table that nothing writes to is a constant, and no state.
      - source: 'lazyregexp\.New\(|^var extensions = '
        linters: [gochecknoglobals]
      # Graphviz has a shape of this name.
      - path: pkg/internal/view/graph.go
        linters: [misspell]
        text: folder
      # A generator is a program of its own, and may end with log.Fatal.
      - path: cmd/internal/docgen/
        linters: [forbidigo]
      # A marker cannot be wrapped.
      - source: '// \+kubebuilder:'
        linters: [lll]
      # The engine writes through packages apply and history. Tests may set a server up directly.
      - path: pkg/internal/(apply|history|openwhisk)/|_test\.go$
        linters: [forbidigo]
        text: only the engine changes a server
      # Users' kustomizations still have the deprecated fields.
      - path: pkg/internal/manifest/kustomize/
        linters: [staticcheck]
        text: SA1019
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(fmt\.Print(f|ln)?|print(ln)?|log\.(Print|Fatal|Panic)(f|ln)?)$
          msg: write to an io.Writer that was passed in
        - pattern: \.Skip(f|Now)?$
          msg: a test gets what it needs or fails
        - pattern: ^openwhisk\.Client\.(Put|Delete|Set|Register|Unregister|Unmark)\w*$
          msg: only the engine changes a server
        # misspell finds the retired words in comments and messages, and this finds them inside names.
        - pattern: '[Ff]older|[Bb]enefactor|[Bb]ystander|[Ww]orkshop|[Rr]emnant|[Gg]oodNews|(\b(enrol|heir|pared|rival|tangle)|Enrol|Heir|Pared|Rival|Tangle)'
          msg: use the word that Go, Kubernetes or OpenWhisk people use
    gocognit:
      min-complexity: 25
    gocritic:
      enabled-checks: [ruleguard]
      settings:
        ruleguard:
          failOn: all
          rules: ${base-path}/test/lint/rules.go
    godot:
      scope: noinline
      exclude: ['^ ?\+\w']
    lll:
      line-length: 140
    misspell:
      extra-words:
        - {typo: folder, correction: directory}
        - {typo: folders, correction: directories}
        - {typo: subfolder, correction: subdirectory}
        - {typo: subfolders, correction: subdirectories}
        - {typo: benefactor, correction: parent}
        - {typo: heir, correction: child}
        - {typo: heirs, correction: children}
        - {typo: bystander, correction: untracked}
        - {typo: bystanders, correction: untracked}
        - {typo: workshop, correction: directory}
        - {typo: enrol, correction: register}
        - {typo: pared, correction: trimmed}
        - {typo: remnant, correction: tombstone}
        - {typo: remnants, correction: tombstones}
        - {typo: rival, correction: competitor}
        - {typo: rivals, correction: competitors}
        - {typo: tangle, correction: inconsistency}
        - {typo: tangles, correction: inconsistencies}
    nolintlint:
      require-explanation: true
      require-specific: true
    # The import rules of docs/architecture.md. Each layer is denied the whole
    # module and then allowed the packages that it may use.
    depguard:
      rules:
        apis:
          list-mode: strict
          files: ["**/pkg/apis/**", "!$test"]
          allow: [$gostd, k8s.io/apimachinery]
        sandbox:
          list-mode: lax
          files: ["**/pkg/sandbox/**"]
          allow: [github.com/wskctl/wskctl/pkg/sandbox]
          deny:
            - {pkg: github.com/wskctl/wskctl, desc: the sandbox must not be able to share a mistake with the client}
            - {pkg: github.com/apache/openwhisk-client-go, desc: the sandbox must not be able to share a mistake with the client}
        model:
          list-mode: lax
          files:
            - "**/pkg/internal/diag/**"
            - "**/pkg/internal/entity/**"
            - "**/pkg/internal/graph/**"
            - "**/pkg/internal/textfile/**"
            - "**/pkg/internal/lazyregexp/**"
            - "**/pkg/internal/runtimes/**"
            - "**/pkg/internal/redact/**"
            - "**/pkg/internal/feed/**"
            - "**/pkg/internal/inventory/**"
            - "**/pkg/internal/swagger/**"
            - "**/pkg/internal/yamltext/**"
            - "**/pkg/internal/builds/**"
            - "**/pkg/internal/stored/**"
            - "!$test"
          allow:
            - github.com/wskctl/wskctl/pkg/apis
            - github.com/wskctl/wskctl/pkg/internal/diag
            - github.com/wskctl/wskctl/pkg/internal/entity
            - github.com/wskctl/wskctl/pkg/internal/lazyregexp
          deny:
            - {pkg: github.com/wskctl/wskctl, desc: see the import rules in docs/architecture.md}
            - {pkg: net/http, desc: this package does no I/O}
            - {pkg: os, desc: this package does no I/O}
        plan:
          list-mode: lax
          files:
            - "**/pkg/internal/plan/**"
            - "!$test"
          allow:
            - github.com/wskctl/wskctl/pkg/apis
            - github.com/wskctl/wskctl/pkg/internal/diag
            - github.com/wskctl/wskctl/pkg/internal/entity
            - github.com/wskctl/wskctl/pkg/internal/feed
            - github.com/wskctl/wskctl/pkg/internal/graph
            - github.com/wskctl/wskctl/pkg/internal/inventory
            - github.com/wskctl/wskctl/pkg/internal/lazyregexp
          deny:
            - {pkg: github.com/wskctl/wskctl, desc: see the import rules in docs/architecture.md}
            - {pkg: net/http, desc: this package does no I/O}
            - {pkg: os, desc: this package does no I/O}
        review:
          list-mode: lax
          files:
            - "**/pkg/internal/codediff/**"
            - "**/pkg/internal/preflight/**"
            - "!$test"
          allow:
            - github.com/wskctl/wskctl/pkg/internal/bundle/node
            - github.com/wskctl/wskctl/pkg/internal/diag
            - github.com/wskctl/wskctl/pkg/internal/entity
            - github.com/wskctl/wskctl/pkg/internal/lazyregexp
            - github.com/wskctl/wskctl/pkg/internal/plan
            - github.com/wskctl/wskctl/pkg/internal/redact
            - github.com/wskctl/wskctl/pkg/internal/runtimes
            - github.com/wskctl/wskctl/pkg/internal/textfile
          deny:
            - {pkg: github.com/wskctl/wskctl, desc: see the import rules in docs/architecture.md}
            - {pkg: net/http, desc: this package reads only the code that it is given}
            - {pkg: os, desc: this package reads only the code that it is given}
        source:
          list-mode: lax
          files:
            - "**/pkg/internal/source/**"
            - "!$test"
          allow:
            - github.com/wskctl/wskctl/pkg/apis
            - github.com/wskctl/wskctl/pkg/internal/diag
            - github.com/wskctl/wskctl/pkg/internal/entity
            - github.com/wskctl/wskctl/pkg/internal/lazyregexp
            - github.com/wskctl/wskctl/pkg/internal/source
          deny:
            - {pkg: github.com/wskctl/wskctl, desc: see the import rules in docs/architecture.md}
        manifest:
          list-mode: lax
          files:
            - "**/pkg/internal/manifest/**"
            - "!$test"
          allow:
            - github.com/wskctl/wskctl/pkg/apis
            - github.com/wskctl/wskctl/pkg/internal/diag
            - github.com/wskctl/wskctl/pkg/internal/entity
            - github.com/wskctl/wskctl/pkg/internal/feed
            - github.com/wskctl/wskctl/pkg/internal/lazyregexp
            - github.com/wskctl/wskctl/pkg/internal/manifest
            - github.com/wskctl/wskctl/pkg/internal/runtimes
            - github.com/wskctl/wskctl/pkg/internal/source
            - github.com/wskctl/wskctl/pkg/internal/stored
            - github.com/wskctl/wskctl/pkg/internal/textfile
          deny:
            - {pkg: github.com/wskctl/wskctl, desc: see the import rules in docs/architecture.md}
        bundle:
          list-mode: lax
          files:
            - "**/pkg/internal/bundle/**"
            - "!$test"
          allow:
            - github.com/wskctl/wskctl/pkg/apis
            - github.com/wskctl/wskctl/pkg/internal/bundle
            - github.com/wskctl/wskctl/pkg/internal/diag
            - github.com/wskctl/wskctl/pkg/internal/entity
            - github.com/wskctl/wskctl/pkg/internal/lazyregexp
            - github.com/wskctl/wskctl/pkg/internal/manifest/resource$
            - github.com/wskctl/wskctl/pkg/internal/runtimes
            - github.com/wskctl/wskctl/pkg/internal/source
            - github.com/wskctl/wskctl/pkg/internal/textfile
          deny:
            - {pkg: github.com/wskctl/wskctl, desc: see the import rules in docs/architecture.md}
        convert:
          list-mode: lax
          files:
            - "**/pkg/internal/convert/**"
            - "!$test"
          allow:
            - github.com/wskctl/wskctl/pkg/apis
            - github.com/wskctl/wskctl/pkg/internal/bundle
            - github.com/wskctl/wskctl/pkg/internal/diag
            - github.com/wskctl/wskctl/pkg/internal/entity
            - github.com/wskctl/wskctl/pkg/internal/lazyregexp
            - github.com/wskctl/wskctl/pkg/internal/manifest/resource$
            - github.com/wskctl/wskctl/pkg/internal/runtimes
            - github.com/wskctl/wskctl/pkg/internal/source
            - github.com/wskctl/wskctl/pkg/internal/swagger
          deny:
            - {pkg: github.com/wskctl/wskctl, desc: see the import rules in docs/architecture.md}
        hook:
          list-mode: lax
          files:
            - "**/pkg/internal/hook/**"
            - "!$test"
          allow:
            - github.com/wskctl/wskctl/pkg/internal/diag
            - github.com/wskctl/wskctl/pkg/internal/entity
            - github.com/wskctl/wskctl/pkg/internal/lazyregexp
            - github.com/wskctl/wskctl/pkg/internal/manifest/resource$
            - github.com/wskctl/wskctl/pkg/internal/redact
            - github.com/wskctl/wskctl/pkg/internal/shell
          deny:
            - {pkg: github.com/wskctl/wskctl, desc: see the import rules in docs/architecture.md}
        project:
          list-mode: lax
          files:
            - "**/pkg/internal/project/**"
            - "!$test"
          allow:
            - github.com/wskctl/wskctl/pkg/apis
            - github.com/wskctl/wskctl/pkg/internal/bundle
            - github.com/wskctl/wskctl/pkg/internal/convert
            - github.com/wskctl/wskctl/pkg/internal/diag
            - github.com/wskctl/wskctl/pkg/internal/entity
            - github.com/wskctl/wskctl/pkg/internal/hook
            - github.com/wskctl/wskctl/pkg/internal/install
            - github.com/wskctl/wskctl/pkg/internal/lazyregexp
            - github.com/wskctl/wskctl/pkg/internal/manifest$
            - github.com/wskctl/wskctl/pkg/internal/manifest/resource$
            - github.com/wskctl/wskctl/pkg/internal/project
            - github.com/wskctl/wskctl/pkg/internal/redact
            - github.com/wskctl/wskctl/pkg/internal/shell
            - github.com/wskctl/wskctl/pkg/internal/source
          deny:
            - {pkg: github.com/wskctl/wskctl, desc: see the import rules in docs/architecture.md}
        openwhisk:
          list-mode: lax
          files:
            - "**/pkg/internal/openwhisk/**"
            - "!$test"
          allow:
            - github.com/wskctl/wskctl/pkg/apis
            - github.com/wskctl/wskctl/pkg/internal/diag
            - github.com/wskctl/wskctl/pkg/internal/entity
            - github.com/wskctl/wskctl/pkg/internal/feed
            - github.com/wskctl/wskctl/pkg/internal/lazyregexp
            - github.com/wskctl/wskctl/pkg/internal/redact
            - github.com/wskctl/wskctl/pkg/internal/swagger
          deny:
            - {pkg: github.com/wskctl/wskctl, desc: see the import rules in docs/architecture.md}
        apply:
          list-mode: lax
          files:
            - "**/pkg/internal/apply/**"
            - "**/pkg/internal/observe/**"
            - "!$test"
          allow:
            - github.com/wskctl/wskctl/pkg/apis
            - github.com/wskctl/wskctl/pkg/internal/diag
            - github.com/wskctl/wskctl/pkg/internal/entity
            - github.com/wskctl/wskctl/pkg/internal/feed
            - github.com/wskctl/wskctl/pkg/internal/graph
            - github.com/wskctl/wskctl/pkg/internal/lazyregexp
            - github.com/wskctl/wskctl/pkg/internal/observe
            - github.com/wskctl/wskctl/pkg/internal/openwhisk
            - github.com/wskctl/wskctl/pkg/internal/plan
            - github.com/wskctl/wskctl/pkg/internal/redact
          deny:
            - {pkg: github.com/wskctl/wskctl, desc: see the import rules in docs/architecture.md}
            - {pkg: net/http, desc: only package openwhisk speaks HTTP to OpenWhisk}
        capture:
          list-mode: lax
          files:
            - "**/pkg/internal/capture/**"
            - "!$test"
          allow:
            - github.com/wskctl/wskctl/pkg/internal/diag
            - github.com/wskctl/wskctl/pkg/internal/entity
            - github.com/wskctl/wskctl/pkg/internal/feed
            - github.com/wskctl/wskctl/pkg/internal/inventory
            - github.com/wskctl/wskctl/pkg/internal/openwhisk
            - github.com/wskctl/wskctl/pkg/internal/plan
            - github.com/wskctl/wskctl/pkg/internal/redact
          deny:
            - {pkg: github.com/wskctl/wskctl, desc: see the import rules in docs/architecture.md}
            - {pkg: net/http, desc: only package openwhisk speaks HTTP to OpenWhisk}
        release:
          list-mode: lax
          files:
            - "**/pkg/internal/release/**"
            - "!$test"
          allow:
            - github.com/wskctl/wskctl/pkg/internal/diag
            - github.com/wskctl/wskctl/pkg/internal/entity
            - github.com/wskctl/wskctl/pkg/internal/lazyregexp
            - github.com/wskctl/wskctl/pkg/internal/stored
          deny:
            - {pkg: github.com/wskctl/wskctl, desc: see the import rules in docs/architecture.md}
            - {pkg: net/http, desc: this package does no I/O}
            - {pkg: os, desc: this package does no I/O}
        history:
          list-mode: lax
          files:
            - "**/pkg/internal/history/**"
            - "!$test"
          allow:
            - github.com/wskctl/wskctl/pkg/internal/diag
            - github.com/wskctl/wskctl/pkg/internal/entity
            - github.com/wskctl/wskctl/pkg/internal/openwhisk
            - github.com/wskctl/wskctl/pkg/internal/release
          deny:
            - {pkg: github.com/wskctl/wskctl, desc: see the import rules in docs/architecture.md}
            - {pkg: net/http, desc: only package openwhisk speaks HTTP to OpenWhisk}
        engine:
          list-mode: lax
          files:
            - "**/pkg/internal/engine/**"
            - "!$test"
          allow:
            - github.com/wskctl/wskctl/pkg/apis
            - github.com/wskctl/wskctl/pkg/internal/apply
            - github.com/wskctl/wskctl/pkg/internal/builds
            - github.com/wskctl/wskctl/pkg/internal/capture
            - github.com/wskctl/wskctl/pkg/internal/codediff
            - github.com/wskctl/wskctl/pkg/internal/diag
            - github.com/wskctl/wskctl/pkg/internal/entity
            - github.com/wskctl/wskctl/pkg/internal/history
            - github.com/wskctl/wskctl/pkg/internal/inventory
            - github.com/wskctl/wskctl/pkg/internal/lazyregexp
            - github.com/wskctl/wskctl/pkg/internal/observe
            - github.com/wskctl/wskctl/pkg/internal/openwhisk
            - github.com/wskctl/wskctl/pkg/internal/plan
            - github.com/wskctl/wskctl/pkg/internal/preflight
            - github.com/wskctl/wskctl/pkg/internal/project$
            - github.com/wskctl/wskctl/pkg/internal/redact
            - github.com/wskctl/wskctl/pkg/internal/release
            - github.com/wskctl/wskctl/pkg/internal/savedplan
            - github.com/wskctl/wskctl/pkg/internal/stored
          deny:
            - {pkg: github.com/wskctl/wskctl, desc: see the import rules in docs/architecture.md}
            - {pkg: net/http, desc: only package openwhisk speaks HTTP to OpenWhisk}
        savedplan:
          list-mode: lax
          files:
            - "**/pkg/internal/savedplan/**"
            - "!$test"
          allow:
            - github.com/wskctl/wskctl/pkg/internal/diag
            - github.com/wskctl/wskctl/pkg/internal/entity
            - github.com/wskctl/wskctl/pkg/internal/stored
          deny:
            - {pkg: github.com/wskctl/wskctl, desc: see the import rules in docs/architecture.md}
            - {pkg: net/http, desc: a saved plan chooses no host}
            - {pkg: os/exec, desc: a saved plan supplies no command}
        render:
          list-mode: lax
          files:
            - "**/pkg/internal/render/**"
            - "!$test"
          allow:
            - github.com/wskctl/wskctl/pkg/apis
            - github.com/wskctl/wskctl/pkg/internal/convert
            - github.com/wskctl/wskctl/pkg/internal/diag
            - github.com/wskctl/wskctl/pkg/internal/entity
            - github.com/wskctl/wskctl/pkg/internal/lazyregexp
            - github.com/wskctl/wskctl/pkg/internal/manifest/resource$
            - github.com/wskctl/wskctl/pkg/internal/project$
            - github.com/wskctl/wskctl/pkg/internal/yamltext
          deny:
            - {pkg: github.com/wskctl/wskctl, desc: see the import rules in docs/architecture.md}
        environment:
          list-mode: lax
          files:
            - "**/pkg/internal/environment/**"
            - "!$test"
          allow:
            - github.com/wskctl/wskctl/pkg/internal/convert
            - github.com/wskctl/wskctl/pkg/internal/diag
            - github.com/wskctl/wskctl/pkg/internal/engine
            - github.com/wskctl/wskctl/pkg/internal/entity
            - github.com/wskctl/wskctl/pkg/internal/lazyregexp
            - github.com/wskctl/wskctl/pkg/internal/manifest$
            - github.com/wskctl/wskctl/pkg/internal/manifest/document
            - github.com/wskctl/wskctl/pkg/internal/manifest/kit
            - github.com/wskctl/wskctl/pkg/internal/manifest/resource
            - github.com/wskctl/wskctl/pkg/internal/openwhisk
            - github.com/wskctl/wskctl/pkg/internal/project
            - github.com/wskctl/wskctl/pkg/internal/shell
            - github.com/wskctl/wskctl/pkg/internal/source/tree
            - github.com/wskctl/wskctl/pkg/internal/textfile
          deny:
            - {pkg: github.com/wskctl/wskctl, desc: see the import rules in docs/architecture.md}
            - {pkg: github.com/spf13, desc: the library uses this package too}
        provenance:
          list-mode: lax
          files:
            - "**/pkg/internal/provenance/**"
            - "!$test"
          allow:
            - github.com/wskctl/wskctl/pkg/internal/shell
          deny:
            - {pkg: github.com/wskctl/wskctl, desc: see the import rules in docs/architecture.md}
        view:
          list-mode: lax
          files:
            - "**/pkg/internal/view/**"
            - "!$test"
          allow:
            - github.com/wskctl/wskctl/pkg/apis
            - github.com/wskctl/wskctl/pkg/internal/codediff
            - github.com/wskctl/wskctl/pkg/internal/diag
            - github.com/wskctl/wskctl/pkg/internal/entity
            - github.com/wskctl/wskctl/pkg/internal/inventory
            - github.com/wskctl/wskctl/pkg/internal/lazyregexp
            - github.com/wskctl/wskctl/pkg/internal/openwhisk
            - github.com/wskctl/wskctl/pkg/internal/plan
            - github.com/wskctl/wskctl/pkg/internal/redact
            - github.com/wskctl/wskctl/pkg/internal/release
          deny:
            - {pkg: github.com/wskctl/wskctl, desc: see the import rules in docs/architecture.md}
        npm:
          list-mode: lax
          files:
            - "**/pkg/internal/diskcache/**"
            - "**/pkg/internal/npm/**"
            - "!$test"
          allow:
            - github.com/wskctl/wskctl/pkg/internal/bundle/node
            - github.com/wskctl/wskctl/pkg/internal/diag
            - github.com/wskctl/wskctl/pkg/internal/diskcache
            - github.com/wskctl/wskctl/pkg/internal/lazyregexp
            - github.com/wskctl/wskctl/pkg/internal/source
            - github.com/wskctl/wskctl/pkg/internal/textfile
          deny:
            - {pkg: github.com/wskctl/wskctl, desc: see the import rules in docs/architecture.md}
            - {pkg: os/exec, desc: nothing of a package is ever run}
        isolate:
          list-mode: lax
          files:
            - "**/pkg/internal/isolate/**"
            - "!$test"
          allow:
            - github.com/wskctl/wskctl/pkg/internal/bundle
            - github.com/wskctl/wskctl/pkg/internal/diag
            - github.com/wskctl/wskctl/pkg/internal/diskcache
            - github.com/wskctl/wskctl/pkg/internal/npm
            - github.com/wskctl/wskctl/pkg/internal/source
          deny:
            - {pkg: github.com/wskctl/wskctl, desc: see the import rules in docs/architecture.md}
        controller:
          list-mode: lax
          files:
            - "**/pkg/internal/controller/**"
            - "!$test"
          allow:
            - github.com/wskctl/wskctl/pkg/apis
            - github.com/wskctl/wskctl/pkg/internal/bundle
            - github.com/wskctl/wskctl/pkg/internal/controller
            - github.com/wskctl/wskctl/pkg/internal/convert
            - github.com/wskctl/wskctl/pkg/internal/diag
            - github.com/wskctl/wskctl/pkg/internal/engine
            - github.com/wskctl/wskctl/pkg/internal/entity
            - github.com/wskctl/wskctl/pkg/internal/isolate
            - github.com/wskctl/wskctl/pkg/internal/lazyregexp
            - github.com/wskctl/wskctl/pkg/internal/manifest/resource$
            - github.com/wskctl/wskctl/pkg/internal/npm
            - github.com/wskctl/wskctl/pkg/internal/openwhisk
            - github.com/wskctl/wskctl/pkg/internal/plan
            - github.com/wskctl/wskctl/pkg/internal/project$
            - github.com/wskctl/wskctl/pkg/internal/redact
            - github.com/wskctl/wskctl/pkg/internal/release
            - github.com/wskctl/wskctl/pkg/internal/source
            - github.com/wskctl/wskctl/pkg/internal/swagger
          deny:
            - {pkg: github.com/wskctl/wskctl, desc: see the import rules in docs/architecture.md}
        only-the-engine:
          list-mode: lax
          files: ["**/pkg/**", "!**/pkg/internal/engine/**", "!**/pkg/internal/apply/**", "!$test"]
          deny:
            - {pkg: github.com/wskctl/wskctl/pkg/internal/apply, desc: only the engine changes a server}
            - {pkg: github.com/wskctl/wskctl/pkg/internal/history, desc: only the engine changes a server}
            - {pkg: github.com/wskctl/wskctl/pkg/internal/observe, desc: list a namespace through the engine}
        formats:
          list-mode: lax
          files: ["**/pkg/**", "!**/pkg/internal/manifest/**", "!**/pkg/internal/environment/**", "!$test"]
          # Neither of these is a format.
          allow: [github.com/wskctl/wskctl/pkg/internal/manifest/resource$, github.com/wskctl/wskctl/pkg/internal/manifest/aio$]
          deny:
            - {pkg: github.com/wskctl/wskctl/pkg/internal/manifest/, desc: no format is known outside the loader}
        kustomize-library:
          list-mode: lax
          files: ["**/pkg/**", "!**/pkg/internal/manifest/kustomize/**", "!**/pkg/internal/testcluster/**", "!$test"]
          deny:
            - {pkg: sigs.k8s.io/kustomize, desc: only package kustomize keeps the library from fetching and running things}
        command-line:
          list-mode: lax
          files:
            - "**/cmd/wskctl/**"
            - "**/pkg/cli/**"
            - "**/pkg/wskctl/**"
            - "**/pkg/internal/command/**"
            - "**/pkg/internal/config/**"
            - "**/pkg/internal/render/**"
            - "**/pkg/internal/view/**"
            - "!$test"
          deny:
            - {pkg: sigs.k8s.io/controller-runtime, desc: the command line and the library stay small}
            - {pkg: k8s.io/client-go, desc: the command line and the library stay small}
        client-library:
          list-mode: lax
          files: ["$all", "!**/pkg/internal/openwhisk/**"]
          deny:
            - {pkg: github.com/apache/openwhisk-client-go, desc: only package openwhisk speaks HTTP to OpenWhisk}

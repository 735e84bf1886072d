.DEFAULT_GOAL := build
.PHONY: build install test conformance e2e bench lint generate chart-files

# Tools have module files of their own, so that their dependencies stay out of ours.
GOLANGCI_LINT  := go tool -modfile=.ci/tools/lint/go.mod golangci-lint
ACTIONLINT     := go tool -modfile=.ci/tools/actionlint/go.mod actionlint
CONTROLLER_GEN := go tool -modfile=.ci/tools/generate/go.mod controller-gen

# Without this tag kustomize links Go's plugin loader, which makes the linker keep
# all dead code: 10 MB more on disk and in memory.
TAGS := kustomize_disable_go_plugin_support

build: ## Build the programs into bin/.
	go build -tags $(TAGS) -o bin/ ./cmd/...

install: ## Install wskctl into Go's bin directory.
	go install -tags $(TAGS) ./cmd/wskctl

test: ## Run every test. They need git, node, npm, python3 and pip.
	go run ./pkg/internal/testcluster/fetch
	env -u WSKCTL_TEST_APIHOST go test -tags $(TAGS) -parallel 4 -timeout 20m ./...

conformance: ## Play the recordings against WSKCTL_TEST_APIHOST, else the sandbox.
	go test -count=1 -timeout 30m -run TestRecordings ./test/conformance

e2e: ## Run the transcripts against WSKCTL_TEST_APIHOST, else the sandbox.
	go test -count=1 -timeout 30m ./test/e2e

bench: ## Measure speed and scale. docs/performance.md explains the variables.
	WSKCTL="$(abspath $(WSKCTL))" BASELINE="$(abspath $(BASELINE))" \
		WSKDEPLOY="$(abspath $(WSKDEPLOY))" NIMBELLA="$(abspath $(NIMBELLA))" AIO="$(abspath $(AIO))" CHART="$(abspath $(CHART))" \
		go test -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 2h ./test/benchmark ./pkg/operator

lint:
	$(GOLANGCI_LINT) run
	$(ACTIONLINT) examples/ci/wskctl.yaml

generate: ## Refresh the generated files.
	$(CONTROLLER_GEN) object crd paths=./pkg/apis/... output:crd:dir=manifests/crds
	go generate ./...
	$(MAKE) chart-files

chart-files: ## Copy what the chart shares with the kustomization. A chart cannot read outside its directory.
	rm -rf manifests/chart/files
	cd manifests && for file in crds/*.yaml rbac/*.yaml monitoring/alerts.yaml monitoring/scraper.yaml; do \
		mkdir -p chart/files/$$(dirname $$file) && cp $$file chart/files/$$file || exit; \
	done
	rm manifests/chart/files/*/kustomization.yaml

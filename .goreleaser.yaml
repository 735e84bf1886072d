# Go stamps the tag into each program, so release from a clean checkout of it.
version: 2
project_name: wskctl

before:
  hooks:
    # Not into dist, which must be empty when the builds begin.
    - .ci/package {{ .Version }} bin/release

builds:
  - &program
    id: wskctl
    main: ./cmd/wskctl
    binary: wskctl
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    # The tag is a flag because the image's build inherits flags, and not tags.
    flags: [-trimpath, -buildvcs=true, -tags=kustomize_disable_go_plugin_support]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *program
    id: kubectl-wsk
    main: ./cmd/kubectl-wsk
    binary: kubectl-wsk
  - <<: *program
    id: wskctl-operator
    main: ./cmd/wskctl-operator
    binary: wskctl-operator

# One archive to a program: few people need all three.
archives:
  - &archive
    id: wskctl
    ids: [wskctl]
    name_template: "{{ .Binary }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
  - <<: *archive
    id: kubectl-wsk
    ids: [kubectl-wsk]
  - <<: *archive
    id: wskctl-operator
    ids: [wskctl-operator]

# ko cross-compiles and pushes the image, so a release needs neither Docker nor an emulator.
kos:
  - build: wskctl-operator
    main: ./cmd/wskctl-operator
    repositories: [ghcr.io/wskctl/wskctl-operator]
    bare: true
    tags: ["{{ .Version }}"]
    platforms: [linux/amd64, linux/arm64]
    # Like the Dockerfile's image, it has the CA certificates and no shell.
    base_image: gcr.io/distroless/static-debian12:nonroot
    user: "65532:65532"
    creation_time: "{{ .CommitTimestamp }}"
    labels:
      org.opencontainers.image.source: https://github.com/wskctl/wskctl
      org.opencontainers.image.version: "{{ .Version }}"
      org.opencontainers.image.revision: "{{ .FullCommit }}"
      org.opencontainers.image.licenses: Apache-2.0

publishers:
  - name: chart
    # No build has this id, which leaves only the extra file.
    ids: [chart]
    extra_files:
      - &chart {glob: "bin/release/wskctl-operator-{{ .Version }}.tgz"}
    cmd: helm push {{ .ArtifactPath }} oci://ghcr.io/wskctl/charts

checksum:
  name_template: checksums.txt
  extra_files: &files
    - *chart
    - glob: bin/release/install.yaml
    - glob: manifests/schema/*.schema.json

release:
  github: {owner: wskctl, name: wskctl}
  extra_files: *files

# Go stamps the tag into each program, so release from a clean checkout of it.
version: 2
project_name: wskctl

builds:
  - &program
    id: wskctl
    main: ./cmd/wskctl
    binary: wskctl
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=true]
    tags: [kustomize_disable_go_plugin_support]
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

checksum:
  name_template: checksums.txt

release:
  github: {owner: wskctl, name: wskctl}
  extra_files:
    - glob: manifests/schema/*.schema.json

# The operator's image from a checkout: docker build -t wskctl-operator:dev .
# A release builds its own, as .goreleaser.yaml says.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY pkg pkg
ARG TARGETOS TARGETARCH
RUN --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -tags kustomize_disable_go_plugin_support -trimpath -ldflags='-s -w' -o /wskctl-operator ./cmd/wskctl-operator

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /wskctl-operator /
USER 65532:65532
ENTRYPOINT ["/wskctl-operator"]

{{/*
Objects have the names and labels that the kustomization gives them, so that the chart can take over its install.
*/}}
{{- define "wskctl.labels" -}}
app.kubernetes.io/part-of: wskctl
{{- end }}

{{- define "wskctl.selector" -}}
app.kubernetes.io/name: wskctl-operator
{{- end }}

{{- define "wskctl.operatorLabels" -}}
{{ include "wskctl.labels" . }}
{{ include "wskctl.selector" . }}
{{- end }}

{{- define "wskctl.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- with .Values.image.digest }}@{{ . }}{{ end }}
{{- end }}

{{/*
Renders the objects in a file that make generate has copied from the kustomization, for the release's
namespace. It takes a dictionary of the root context, the file's name, and optionally more metadata.
*/}}
{{- define "wskctl.copy" -}}
{{- $namespace := .root.Release.Namespace }}
{{- $metadata := dict "labels" (include "wskctl.labels" .root | fromYaml) }}
{{- $_ := merge $metadata (.metadata | default dict) }}
{{- range .root.Files.Get .file | trimPrefix "---\n" | splitList "\n---\n" }}
{{- $object := fromYaml . }}
{{- $_ := merge $object.metadata $metadata }}
{{- if not (has $object.kind (list "CustomResourceDefinition" "ClusterRole" "ClusterRoleBinding")) }}
{{- $_ := set $object.metadata "namespace" $namespace }}
{{- end }}
{{- range $object.subjects }}
{{- $_ := set . "namespace" $namespace }}
{{- end }}
---
{{ toYaml $object }}
{{- end }}
{{- end }}

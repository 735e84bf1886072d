{{- /*
Helm never upgrades what is in a chart's crds directory, so the CRDs are templates. The
annotation keeps them through an uninstall, since deleting a CRD deletes all its resources.
*/}}
{{- if .Values.crds.install }}
{{- $metadata := dict "annotations" (dict "helm.sh/resource-policy" "keep") }}
{{- range $file, $_ := .Files.Glob "files/crds/*.yaml" }}
{{- include "wskctl.copy" (dict "root" $ "file" $file "metadata" $metadata) }}
{{- end }}
{{- end }}

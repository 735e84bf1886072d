{{- range $file, $_ := .Files.Glob "files/rbac/*.yaml" }}
{{- if or $.Values.backupCredentials (ne (base $file) "credentials-backup.yaml") }}
{{- include "wskctl.copy" (dict "root" $ "file" $file) }}
{{- end }}
{{- end }}

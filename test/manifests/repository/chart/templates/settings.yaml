{{- if .Values.image }}
# Not YAML until it is rendered.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
{{- end }}

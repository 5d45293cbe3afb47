apiVersion: example.com/v1
kind: Report
metadata:
  name: "{{ .Release.Name }}"
spec:
  schedule: "{{ .Values.schedule }}"
  image: "{{ .Values.image }}"
  timeout: 1h

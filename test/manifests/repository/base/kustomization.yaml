resources:
  - report.yaml

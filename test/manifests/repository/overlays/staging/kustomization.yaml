namePrefix: staging-
resources:
  - ../../base
components:
  - ../../components/audit
patches:
  - path: quick.yaml
replacements:
  - source: { kind: ConfigMap, name: settings, fieldPath: data.schedule }
    targets:
      - select: { kind: Report, version: v1 }
        fieldPaths:
          - spec.schedule

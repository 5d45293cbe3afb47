resources:
  - ../../base
patches:
  - target:
      group: example.com
      version: v1
      kind: Report
    patch: |-
      - op: replace
        path: /spec/timeout
        value: 2h
      # The warehouse is slow at night.
      - op: replace
        path: /spec/steps/0/wait
        value: 30s
      - op: add
        path: /spec/enabled
        value: true
      - op: remove
        path: /spec/replicas
  - patch: |-
      apiVersion: example.com/v1
      kind: Report
      metadata:
        name: sales
      spec:
        schedule: "0 1 * * *"

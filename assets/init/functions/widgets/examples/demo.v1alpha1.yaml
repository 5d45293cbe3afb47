# "crdshift check" converts this file and demo.v1.yaml to each other, and compares.
apiVersion: example.com/v1alpha1
kind: Widget
metadata:
  name: demo
spec:
  size: 3
  timeout: 1m30s

apiVersion: example.com/v1
kind: Report
metadata:
  name: sales
spec:
  timeout: 5m # nobody waits for staging
  enabled: false
  replicas: null

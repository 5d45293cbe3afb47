apiVersion: example.com/v1
kind: Report
metadata:
  name: sales
spec:
  schedule: "0 3 * * *" # after the batch jobs
  timeout: 90m
  image: reports:${TAG}
  replicas: ${REPLICAS}
  args:
    region: ${REGION}
  steps:
    - name: fetch
      wait: 10s
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  schedule: "0 5 * * *"

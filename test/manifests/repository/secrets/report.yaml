apiVersion: example.com/v1
kind: Report
metadata:
  name: payroll
spec:
  schedule: "0 6 * * *"
  image: ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]
sops:
  encrypted_regex: ^image$
  mac: ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]
  version: 3.9.0

apiVersion: v2
name: reports
version: 0.1.0

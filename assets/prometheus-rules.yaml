# Alerts on the API server's own metrics. They also see a function that the cluster cannot reach, which starts no alarm of Lambda.
# A counter appears with its first failure, which increase() cannot see, so each rule also looks for a series that is new.
groups:
  - name: crdshift
    rules:
      - alert: CrdshiftConversionFailing
        expr: |
          sum by (cluster, crd_name) (
            increase(apiserver_crd_conversion_webhook_duration_seconds_count{succeeded="false"}[10m]) > 0
            or (
              apiserver_crd_conversion_webhook_duration_seconds_count{succeeded="false"}
              unless apiserver_crd_conversion_webhook_duration_seconds_count{succeeded="false"} offset 10m
            )
          )
        labels: { severity: critical }
        annotations:
          summary: The API server cannot convert {{ $labels.crd_name }}.
          description: Lists and watches of a version stall, and so can namespace deletion, garbage collection and quotas. Run "crdshift doctor".

      - alert: CrdshiftConversionSlow
        expr: |
          sum by (cluster, crd_name) (rate(apiserver_crd_conversion_webhook_duration_seconds_sum[10m]))
          / sum by (cluster, crd_name) (rate(apiserver_crd_conversion_webhook_duration_seconds_count[10m])) > 0.25
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: A conversion of {{ $labels.crd_name }} takes over 250 ms on average.
          description: A cache fill makes one call for each object, and a list times out at 60 s. Run "crdshift doctor".

      - alert: CrdshiftWritesRefused
        expr: |
          sum by (cluster, name) (
            increase(apiserver_admission_webhook_rejection_count{name=~"(keep|check).crdshift.dev", error_type="calling_webhook_error"}[10m]) > 0
            or (
              apiserver_admission_webhook_rejection_count{name=~"(keep|check).crdshift.dev", error_type="calling_webhook_error"}
              unless apiserver_admission_webhook_rejection_count{name=~"(keep|check).crdshift.dev", error_type="calling_webhook_error"} offset 10m
            )
          )
        labels: { severity: critical }
        annotations:
          summary: Writes are refused, since the API server cannot call {{ $labels.name }}.
          description: The function is down or out of reach. Run "crdshift doctor".

      - alert: CrdshiftWritesUnchecked
        expr: |
          sum by (cluster, name) (
            increase(apiserver_admission_webhook_fail_open_count{name="check.crdshift.dev"}[10m]) > 0
            or (
              apiserver_admission_webhook_fail_open_count{name="check.crdshift.dev"}
              unless apiserver_admission_webhook_fail_open_count{name="check.crdshift.dev"} offset 10m
            )
          )
        labels: { severity: warning }
        annotations:
          summary: Writes are stored unchecked, since the API server cannot call {{ $labels.name }}.
          description: An object that does not convert may be among them. Once the function is back, run "crdshift doctor".

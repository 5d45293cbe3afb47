# What was reviewed of this function. "crdshift check" fails on any difference, and --accept renews it.
Site.example.com:
  hub <-> v1:
    hidden:
      - hub spec.drafts
  v1 <-> v1alpha1:
    warning hidden-unbounded:
      - v1 spec.source.oci
  v1 <-> v1beta1:
    warning hidden-unbounded:
      - v1 spec.hostname
      - v1 spec.source.oci
  v1alpha1 <-> hub:
    hidden:
      - hub spec.source.oci
    moved:
      - v1alpha1 spec.domain -> spec.hostname
      - v1alpha1 spec.memoryMiB -> spec.memory (invert(quantity) "Mi")
      - v1alpha1 spec.theme -> spec.params[name=theme].value
    union:
      - "hub spec.source (type: Git is git, Archive is archive, Oci is oci)"
  v1beta1 <-> hub:
    hidden:
      - hub spec.hostname
      - hub spec.source.oci

apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: { name: unscopeds.example.com }
spec:
  group: example.com
  names: { kind: Unscoped, plural: unscopeds }
  versions:
    - name: v1
      served: true
      referenceable: true
      schema: { openAPIV3Schema: { properties: { spec: { properties: { size: { type: integer } } } } } }
---
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: { name: namespaceds.example.com }
spec:
  group: example.com
  names: { kind: Namespaced, plural: namespaceds }
  scope: Namespaced
  defaultCompositionUpdatePolicy: Manual
  versions:
    - name: v1
      served: true
      referenceable: true
      schema: { openAPIV3Schema: { properties: { spec: { properties: { size: { type: integer } } } } } }
---
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: { name: clusters.example.com }
spec:
  group: example.com
  names: { kind: Cluster, plural: clusters }
  scope: Cluster
  versions:
    - name: v1
      served: true
      referenceable: true
      schema: { openAPIV3Schema: { properties: { spec: { properties: { size: { type: integer } } } } } }
---
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: { name: oldnamespaceds.example.com }
spec:
  group: example.com
  names: { kind: OldNamespaced, plural: oldnamespaceds }
  scope: Namespaced
  versions:
    - name: v1
      served: true
      referenceable: true
      schema: { openAPIV3Schema: { properties: { spec: { properties: { size: { type: integer } } } } } }
---
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: { name: legacys.example.com }
spec:
  group: example.com
  names: { kind: Legacy, plural: legacys }
  versions:
    - name: v1
      served: true
      referenceable: true
      schema: { openAPIV3Schema: { properties: { spec: { properties: { size: { type: integer } } } } } }
---
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: { name: xclaimeds.example.com }
spec:
  group: example.com
  names: { kind: XClaimed, plural: xclaimeds }
  claimNames: { kind: Claimed, plural: claimeds }
  versions:
    - name: v1
      served: true
      referenceable: true
      schema: { openAPIV3Schema: { properties: { spec: { properties: { size: { type: integer } } } } } }
---
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: { name: xelaborates.example.com }
spec:
  group: example.com
  names: { kind: XElaborate, plural: xelaborates }
  scope: LegacyCluster
  claimNames: { kind: Elaborate, plural: elaborates }
  defaultCompositeDeletePolicy: Foreground
  conversion:
    {
      strategy: Webhook,
      webhook: { conversionReviewVersions: [v1], clientConfig: { url: "https://example.com/convert" } },
    }
  versions:
    - name: v1alpha1
      served: false
      referenceable: false
      deprecated: true
      deprecationWarning: Use v1.
      schema: { openAPIV3Schema: { type: object } }
    - name: v1
      served: true
      referenceable: true
      subresources: { scale: { specReplicasPath: .spec.size, statusReplicasPath: .status.size } }
      schema:
        openAPIV3Schema:
          type: object
          required: [status]
          x-kubernetes-preserve-unknown-fields: true
          x-kubernetes-validations: [{ rule: has(self.spec) }]
          properties:
            beside: { type: string }
            metadata: { properties: { name: { maxLength: 20, pattern: ^a } } }
            spec:
              type: object
              default: {}
              minProperties: 1
              required: [size]
              oneOf: [{ required: [size] }]
              anyOf: [{ required: [size] }]
              x-kubernetes-preserve-unknown-fields: true
              x-kubernetes-validations: [{ rule: self.size > 0 }]
              properties:
                size: { type: integer, default: 1 }
                compositionRef: { type: string }
                resourceRef: { type: string }
            status:
              type: object
              required: [size]
              oneOf: [{ required: [size] }]
              x-kubernetes-preserve-unknown-fields: true
              x-kubernetes-validations: [{ rule: self.size > 0 }]
              properties:
                size: { type: integer }
                conditions: { type: string }

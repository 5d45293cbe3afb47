apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sites.example.com
spec:
  group: example.com
  scope: Namespaced
  names:
    kind: Site
    plural: sites
  versions:
    - name: v1alpha1
      served: true
      storage: false
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                source:
                  type: object
                  properties:
                    git:
                      type: object
                      properties:
                        url: { type: string }
                        branch: { type: string }
                    archive:
                      type: object
                      properties:
                        url: { type: string }
                theme: { type: string }
                params:
                  description: Passed to the site generator. The one named "theme" chooses the theme.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: { type: string }
                      value: { type: string }
                memoryMiB: { type: integer }
                domain: { type: string }
                drafts: { type: boolean }
    - name: v1beta1
      served: true
      storage: false
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                source:
                  type: object
                  properties:
                    type: { type: string, enum: [Git, Archive, Oci] }
                    git:
                      type: object
                      properties:
                        url: { type: string }
                        branch: { type: string }
                    archive:
                      type: object
                      properties:
                        url: { type: string }
                params:
                  description: Passed to the site generator. The one named "theme" chooses the theme.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: { type: string }
                      value: { type: string }
                memory: { type: string }
                drafts: { type: boolean }
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                source:
                  type: object
                  properties:
                    type: { type: string, enum: [Git, Archive, Oci] }
                    git:
                      type: object
                      properties:
                        url: { type: string }
                        branch: { type: string }
                    archive:
                      type: object
                      properties:
                        url: { type: string }
                    oci:
                      type: object
                      properties:
                        image: { type: string }
                params:
                  description: Passed to the site generator. The one named "theme" chooses the theme.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: { type: string }
                      value: { type: string }
                memory: { type: string }
                hostname: { type: string }

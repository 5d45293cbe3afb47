apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  group: example.com
  scope: Namespaced
  names:
    kind: Widget
    plural: widgets
    singular: widget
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
                size:
                  description: How many copies run.
                  type: integer
                  format: int32
                timeout:
                  description: How long a copy may take to start, such as 90s.
                  type: string
                  pattern: ^([0-9]{1,6}[hms]){1,3}$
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
                replicas:
                  description: How many copies run.
                  type: integer
                  format: int32
                timeoutSeconds:
                  description: How long a copy may take to start.
                  type: integer
                  format: int32
                  minimum: 0
                paused:
                  description: Whether the controller leaves this widget alone.
                  type: boolean

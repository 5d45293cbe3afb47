apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata:
  name: xdatabases.example.com
spec:
  group: example.com
  names:
    kind: XDatabase
    plural: xdatabases
  claimNames:
    kind: Database
    plural: databases
  versions:
    - name: v1alpha1
      served: true
      referenceable: false
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                parameters:
                  type: object
                  properties:
                    engine:
                      type: string
                      enum: [postgres, mysql]
                    storageGB:
                      type: integer
                      format: int32
                      minimum: 1
            status:
              type: object
              properties:
                address:
                  type: string
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                engine:
                  type: string
                  enum: [PostgreSQL, MySQL]
                storage:
                  type: object
                  properties:
                    gigabytes:
                      type: integer
                      format: int32
                      minimum: 1
                highlyAvailable:
                  type: boolean
            status:
              type: object
              properties:
                endpoint:
                  type: string

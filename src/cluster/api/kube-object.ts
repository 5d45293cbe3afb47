import type { JsonObject } from "../../core/json/value.ts";

export type ManagedFields = JsonObject & {
  apiVersion: string;
  manager?: string;
  operation?: string;
  subresource?: string;
  time?: string;
  fieldsV1?: JsonObject;
};

export type Metadata = JsonObject & {
  name: string;
  uid: string;
  resourceVersion: string;
  generation: number;
  namespace?: string;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  managedFields?: ManagedFields[];
};

export type KubeObject = JsonObject & { apiVersion: string; metadata: Metadata };

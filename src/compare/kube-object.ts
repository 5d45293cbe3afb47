import type { JsonObject } from "../core/json/value.ts";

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

/** Enough of an object to find it again. */
export interface ObjectName {
  readonly name: string;
  readonly namespace?: string;
}

/** One object in several versions. An error stands for a version to which it does not convert. */
export type Views = Map<string, KubeObject | Error>;

export function versionOf({ apiVersion }: { readonly apiVersion: string }): string {
  return apiVersion.slice(apiVersion.indexOf("/") + 1);
}

export function displayName({ namespace, name }: ObjectName): string {
  return namespace ? `${namespace}/${name}` : name;
}

// Written by "crdshift generate". Do not edit: change the CRD and run that again.
import type { Crd } from "crdshift";

export type BackupV1alpha1 = {
  apiVersion: "example.com/v1alpha1";
  kind: "Backup";
  metadata: Metadata;
  spec?: V1alpha1Spec;
  status?: { lastRun?: string };
};

export type BackupV1beta1 = {
  apiVersion: "example.com/v1beta1";
  kind: "Backup";
  metadata: Metadata;
  spec?: V1beta1Spec;
  status?: { lastRun?: string };
};

export type BackupV1 = {
  apiVersion: "example.com/v1";
  kind: "Backup";
  metadata: Metadata;
  spec?: V1Spec;
  status?: V1Status;
};

export type BackupVersions = {
  v1alpha1: BackupV1alpha1;
  v1beta1: BackupV1beta1;
  v1: BackupV1;
};

type Metadata = {
  annotations?: { [key: string]: string };
  labels?: { [key: string]: string };
  name?: string;
  namespace?: string;
  [key: string]: unknown;
};

type V1alpha1Destinations = {
  bucket?: string;
  region?: string;
};

type V1alpha1Volumes = {
  name: string;
  path?: string;
};

type V1alpha1Spec = {
  compression?: "none" | "gzip";
  destinations?: V1alpha1Destinations[];
  enabled?: boolean;
  options?: { [key: string]: string };
  schedule?: string;
  timeout?: string;
  volumes?: V1alpha1Volumes[];
};

type V1beta1Options = {
  name: string;
  value?: string;
};

type V1beta1Volumes = {
  name: string;
  path?: string;
  snapshot?: boolean;
};

type V1beta1Spec = {
  compression?: "None" | "Gzip";
  destination?: V1alpha1Destinations;
  options?: V1beta1Options[];
  schedule?: string;
  suspend?: boolean;
  timeoutSeconds?: number;
  volumes?: V1beta1Volumes[];
};

type V1Policy = {
  keepLast?: number;
  schedule?: string;
  suspend?: boolean;
};

type V1Spec = {
  compression?: "None" | "Gzip";
  destination?: V1alpha1Destinations;
  options?: V1beta1Options[];
  policy?: V1Policy;
  timeoutSeconds?: number;
  volumes?: V1beta1Volumes[];
};

type V1Conditions = {
  reason?: string;
  status: "True" | "False" | "Unknown";
  type: string;
};

type V1Status = {
  conditions?: V1Conditions[];
  lastRun?: string;
};

export const backup: Crd<BackupVersions> = {
  crdshift: "crd",
  format: 1,
  name: "backups.example.com",
  group: "example.com",
  kind: "Backup",
  digest: "tt335bru6d5ycnpr",
  versions: { v1alpha1: 27, v1beta1: 29, v1: 20 },
  schemas: '[{"nullable":true,"type":"any"},{"type":"string"},{"type":"object","values":1},{"format":"label","type":"string"},{"type":"object","values":3},{"properties":[["annotations",2],["labels",4]],"type":"object","values":0},{"enum":["None","Gzip"],"type":"string"},{"properties":[["bucket",1],["region",1]],"type":"object"},{"properties":[["name",1],["value",1]],"type":"object"},{"items":8,"type":"array"},{"format":"int32","type":"integer"},{"type":"boolean"},{"properties":[["keepLast",10],["schedule",1],["suspend",11]],"type":"object"},{"properties":[["name",1],["path",1],["snapshot",11]],"type":"object"},{"items":13,"type":"array"},{"properties":[["compression",6],["destination",7],["options",9],["policy",12],["timeoutSeconds",10],["volumes",14]],"type":"object"},{"enum":["True","False","Unknown"],"type":"string"},{"properties":[["reason",1],["status",16],["type",1]],"type":"object"},{"items":17,"keys":["type"],"type":"array"},{"properties":[["conditions",18],["lastRun",1]],"type":"object"},{"properties":[["apiVersion",1],["kind",1],["metadata",5],["spec",15],["status",19]],"type":"object"},{"enum":["none","gzip"],"type":"string"},{"items":7,"type":"array"},{"properties":[["name",1],["path",1]],"type":"object"},{"items":23,"type":"array"},{"properties":[["compression",21],["destinations",22],["enabled",11],["options",2],["schedule",1],["timeout",1],["volumes",24]],"type":"object"},{"properties":[["lastRun",1]],"type":"object"},{"properties":[["apiVersion",1],["kind",1],["metadata",5],["spec",25],["status",26]],"type":"object"},{"properties":[["compression",6],["destination",7],["options",9],["schedule",1],["suspend",11],["timeoutSeconds",10],["volumes",14]],"type":"object"},{"properties":[["apiVersion",1],["kind",1],["metadata",5],["spec",28],["status",26]],"type":"object"}]',
  constraints: '{"rows":[{"keywords":{"maxLength":63}},{"properties":{"bucket":0,"region":0}},{"keywords":{"required":["name"]}},{"items":2},{"keywords":{"minimum":1}},{"properties":{"keepLast":4}},{"keywords":{"required":["name"]},"properties":{"name":0}},{"items":6,"keywords":{"maxItems":32}},{"properties":{"destination":1,"options":3,"policy":5,"volumes":7}},{"keywords":{"required":["status","type"]},"properties":{"reason":0,"type":0}},{"items":9,"keywords":{"maxItems":8}},{"keywords":{"format":"date-time"}},{"properties":{"conditions":10,"lastRun":11}},{"properties":{"spec":8,"status":12}},{"items":1},{"properties":{"destinations":14,"volumes":7}},{"properties":{"lastRun":11}},{"properties":{"spec":15,"status":16}},{"properties":{"destination":1,"options":3,"volumes":7}},{"properties":{"spec":18,"status":16}}],"versions":{"v1":{"root":13,"statusSubresource":true},"v1alpha1":{"root":17,"statusSubresource":true},"v1beta1":{"root":19,"statusSubresource":true}}}',
};

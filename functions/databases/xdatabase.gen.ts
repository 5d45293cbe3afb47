// Written by "crdshift generate". Do not edit: change the CRD and run that again.
import type { Crd } from "crdshift";

export type XDatabaseV1alpha1 = {
  apiVersion: "example.com/v1alpha1";
  kind: "XDatabase";
  metadata: Metadata;
  spec: V1alpha1Spec;
  status?: V1alpha1Status;
};

export type XDatabaseV1 = {
  apiVersion: "example.com/v1";
  kind: "XDatabase";
  metadata: Metadata;
  spec: V1Spec;
  status?: V1Status;
};

export type XDatabaseVersions = {
  v1alpha1: XDatabaseV1alpha1;
  v1: XDatabaseV1;
};

export type DatabaseV1alpha1 = {
  apiVersion: "example.com/v1alpha1";
  kind: "Database";
  metadata: Metadata;
  spec: V1alpha1Spec_2;
  status?: V1alpha1Status;
};

export type DatabaseV1 = {
  apiVersion: "example.com/v1";
  kind: "Database";
  metadata: Metadata;
  spec: V1Spec_2;
  status?: V1Status;
};

export type DatabaseVersions = {
  v1alpha1: DatabaseV1alpha1;
  v1: DatabaseV1;
};

type Metadata = {
  annotations?: { [key: string]: string };
  labels?: { [key: string]: string };
  name?: string;
  namespace?: string;
  [key: string]: unknown;
};

type V1alpha1ClaimRef = {
  apiVersion: string;
  kind: string;
  name: string;
  namespace: string;
};

type V1alpha1CompositionRevisionSelector = {
  matchLabels: { [key: string]: string };
};

type V1alpha1Parameters = {
  engine?: "postgres" | "mysql";
  storageGB?: number;
};

type V1alpha1ResourceRefs = {
  apiVersion: string;
  kind: string;
  name?: string;
  namespace?: string;
};

type V1alpha1WriteConnectionSecretToRef = {
  name: string;
  namespace: string;
};

type V1alpha1Spec = {
  claimRef?: V1alpha1ClaimRef;
  compositionRef?: { name: string };
  compositionRevisionRef?: { name: string };
  compositionRevisionSelector?: V1alpha1CompositionRevisionSelector;
  compositionSelector?: V1alpha1CompositionRevisionSelector;
  compositionUpdatePolicy?: "Automatic" | "Manual";
  parameters?: V1alpha1Parameters;
  resourceRefs?: V1alpha1ResourceRefs[];
  writeConnectionSecretToRef?: V1alpha1WriteConnectionSecretToRef;
};

type V1alpha1Conditions = {
  lastTransitionTime: string;
  message?: string;
  observedGeneration?: number | bigint;
  reason: string;
  status: string;
  type: string;
};

type V1alpha1Status = {
  address?: string;
  claimConditionTypes?: string[];
  conditions?: V1alpha1Conditions[];
  connectionDetails?: { lastPublishedTime?: string };
};

type V1Spec = {
  claimRef?: V1alpha1ClaimRef;
  compositionRef?: { name: string };
  compositionRevisionRef?: { name: string };
  compositionRevisionSelector?: V1alpha1CompositionRevisionSelector;
  compositionSelector?: V1alpha1CompositionRevisionSelector;
  compositionUpdatePolicy?: "Automatic" | "Manual";
  engine?: "PostgreSQL" | "MySQL";
  highlyAvailable?: boolean;
  resourceRefs?: V1alpha1ResourceRefs[];
  storage?: { gigabytes?: number };
  writeConnectionSecretToRef?: V1alpha1WriteConnectionSecretToRef;
};

type V1Status = {
  claimConditionTypes?: string[];
  conditions?: V1alpha1Conditions[];
  connectionDetails?: { lastPublishedTime?: string };
  endpoint?: string;
};

type V1alpha1ResourceRef = {
  apiVersion: string;
  kind: string;
  name: string;
};

type V1alpha1Spec_2 = {
  compositeDeletePolicy?: "Background" | "Foreground";
  compositionRef?: { name: string };
  compositionRevisionRef?: { name: string };
  compositionRevisionSelector?: V1alpha1CompositionRevisionSelector;
  compositionSelector?: V1alpha1CompositionRevisionSelector;
  compositionUpdatePolicy?: "Automatic" | "Manual";
  parameters?: V1alpha1Parameters;
  resourceRef?: V1alpha1ResourceRef;
  writeConnectionSecretToRef?: { name: string };
};

type V1Spec_2 = {
  compositeDeletePolicy?: "Background" | "Foreground";
  compositionRef?: { name: string };
  compositionRevisionRef?: { name: string };
  compositionRevisionSelector?: V1alpha1CompositionRevisionSelector;
  compositionSelector?: V1alpha1CompositionRevisionSelector;
  compositionUpdatePolicy?: "Automatic" | "Manual";
  engine?: "PostgreSQL" | "MySQL";
  highlyAvailable?: boolean;
  resourceRef?: V1alpha1ResourceRef;
  storage?: { gigabytes?: number };
  writeConnectionSecretToRef?: { name: string };
};

export const xDatabase: Crd<XDatabaseVersions> = {
  crdshift: "crd",
  format: 1,
  name: "xdatabases.example.com",
  group: "example.com",
  kind: "XDatabase",
  digest: "qx26ktgzoazh2qrr",
  versions: { v1alpha1: 28, v1: 23 },
  schemas: '[{"nullable":true,"type":"any"},{"type":"string"},{"type":"object","values":1},{"format":"label","type":"string"},{"type":"object","values":3},{"properties":[["annotations",2],["labels",4]],"type":"object","values":0},{"properties":[["apiVersion",1],["kind",1],["name",1],["namespace",1]],"type":"object"},{"properties":[["name",1]],"type":"object"},{"properties":[["matchLabels",2]],"type":"object"},{"default":"Automatic","enum":["Automatic","Manual"],"type":"string"},{"enum":["PostgreSQL","MySQL"],"type":"string"},{"type":"boolean"},{"items":6,"type":"array"},{"format":"int32","type":"integer"},{"properties":[["gigabytes",13]],"type":"object"},{"properties":[["name",1],["namespace",1]],"type":"object"},{"properties":[["claimRef",6],["compositionRef",7],["compositionRevisionRef",7],["compositionRevisionSelector",8],["compositionSelector",8],["compositionUpdatePolicy",9],["engine",10],["highlyAvailable",11],["resourceRefs",12],["storage",14],["writeConnectionSecretToRef",15]],"type":"object"},{"items":1,"set":true,"type":"array"},{"type":"integer"},{"properties":[["lastTransitionTime",1],["message",1],["observedGeneration",18],["reason",1],["status",1],["type",1]],"type":"object"},{"items":19,"keys":["type"],"type":"array"},{"properties":[["lastPublishedTime",1]],"type":"object"},{"properties":[["claimConditionTypes",17],["conditions",20],["connectionDetails",21],["endpoint",1]],"type":"object"},{"properties":[["apiVersion",1],["kind",1],["metadata",5],["spec",16],["status",22]],"type":"object"},{"enum":["postgres","mysql"],"type":"string"},{"properties":[["engine",24],["storageGB",13]],"type":"object"},{"properties":[["claimRef",6],["compositionRef",7],["compositionRevisionRef",7],["compositionRevisionSelector",8],["compositionSelector",8],["compositionUpdatePolicy",9],["parameters",25],["resourceRefs",12],["writeConnectionSecretToRef",15]],"type":"object"},{"properties":[["address",1],["claimConditionTypes",17],["conditions",20],["connectionDetails",21]],"type":"object"},{"properties":[["apiVersion",1],["kind",1],["metadata",5],["spec",26],["status",27]],"type":"object"}]',
  constraints: '{"rows":[{"keywords":{"required":["apiVersion","kind","name","namespace"]}},{"keywords":{"required":["name"]}},{"keywords":{"required":["matchLabels"]}},{"keywords":{"required":["apiVersion","kind"]}},{"items":3},{"keywords":{"minimum":1}},{"properties":{"gigabytes":5}},{"keywords":{"required":["name","namespace"]}},{"properties":{"claimRef":0,"compositionRef":1,"compositionRevisionRef":1,"compositionRevisionSelector":2,"compositionSelector":2,"resourceRefs":4,"storage":6,"writeConnectionSecretToRef":7}},{"keywords":{"format":"date-time"}},{"keywords":{"required":["lastTransitionTime","reason","status","type"]},"properties":{"lastTransitionTime":9}},{"items":10},{"properties":{"lastPublishedTime":9}},{"properties":{"conditions":11,"connectionDetails":12}},{"keywords":{"required":["spec"]},"properties":{"spec":8,"status":13}},{"properties":{"storageGB":5}},{"properties":{"claimRef":0,"compositionRef":1,"compositionRevisionRef":1,"compositionRevisionSelector":2,"compositionSelector":2,"parameters":15,"resourceRefs":4,"writeConnectionSecretToRef":7}},{"keywords":{"required":["spec"]},"properties":{"spec":16,"status":13}}],"versions":{"v1":{"root":14,"statusSubresource":true},"v1alpha1":{"root":17,"statusSubresource":true}}}',
  crossplane: "LegacyCluster",
  claim: {
    crdshift: "crd",
    format: 1,
    name: "databases.example.com",
    group: "example.com",
    kind: "Database",
    digest: "dja4kmxfwtsnqm6i",
    versions: { v1alpha1: 27, v1: 22 },
    schemas: '[{"nullable":true,"type":"any"},{"type":"string"},{"type":"object","values":1},{"format":"label","type":"string"},{"type":"object","values":3},{"properties":[["annotations",2],["labels",4]],"type":"object","values":0},{"default":"Background","enum":["Background","Foreground"],"type":"string"},{"properties":[["name",1]],"type":"object"},{"properties":[["matchLabels",2]],"type":"object"},{"enum":["Automatic","Manual"],"type":"string"},{"enum":["PostgreSQL","MySQL"],"type":"string"},{"type":"boolean"},{"properties":[["apiVersion",1],["kind",1],["name",1]],"type":"object"},{"format":"int32","type":"integer"},{"properties":[["gigabytes",13]],"type":"object"},{"properties":[["compositeDeletePolicy",6],["compositionRef",7],["compositionRevisionRef",7],["compositionRevisionSelector",8],["compositionSelector",8],["compositionUpdatePolicy",9],["engine",10],["highlyAvailable",11],["resourceRef",12],["storage",14],["writeConnectionSecretToRef",7]],"type":"object"},{"items":1,"set":true,"type":"array"},{"type":"integer"},{"properties":[["lastTransitionTime",1],["message",1],["observedGeneration",17],["reason",1],["status",1],["type",1]],"type":"object"},{"items":18,"keys":["type"],"type":"array"},{"properties":[["lastPublishedTime",1]],"type":"object"},{"properties":[["claimConditionTypes",16],["conditions",19],["connectionDetails",20],["endpoint",1]],"type":"object"},{"properties":[["apiVersion",1],["kind",1],["metadata",5],["spec",15],["status",21]],"type":"object"},{"enum":["postgres","mysql"],"type":"string"},{"properties":[["engine",23],["storageGB",13]],"type":"object"},{"properties":[["compositeDeletePolicy",6],["compositionRef",7],["compositionRevisionRef",7],["compositionRevisionSelector",8],["compositionSelector",8],["compositionUpdatePolicy",9],["parameters",24],["resourceRef",12],["writeConnectionSecretToRef",7]],"type":"object"},{"properties":[["address",1],["claimConditionTypes",16],["conditions",19],["connectionDetails",20]],"type":"object"},{"properties":[["apiVersion",1],["kind",1],["metadata",5],["spec",25],["status",26]],"type":"object"}]',
    constraints: '{"rows":[{"keywords":{"required":["name"]}},{"keywords":{"required":["matchLabels"]}},{"keywords":{"required":["apiVersion","kind","name"]}},{"keywords":{"minimum":1}},{"properties":{"gigabytes":3}},{"properties":{"compositionRef":0,"compositionRevisionRef":0,"compositionRevisionSelector":1,"compositionSelector":1,"resourceRef":2,"storage":4,"writeConnectionSecretToRef":0}},{"keywords":{"format":"date-time"}},{"keywords":{"required":["lastTransitionTime","reason","status","type"]},"properties":{"lastTransitionTime":6}},{"items":7},{"properties":{"lastPublishedTime":6}},{"properties":{"conditions":8,"connectionDetails":9}},{"keywords":{"required":["spec"]},"properties":{"spec":5,"status":10}},{"properties":{"storageGB":3}},{"properties":{"compositionRef":0,"compositionRevisionRef":0,"compositionRevisionSelector":1,"compositionSelector":1,"parameters":12,"resourceRef":2,"writeConnectionSecretToRef":0}},{"keywords":{"required":["spec"]},"properties":{"spec":13,"status":10}}],"versions":{"v1":{"root":11,"statusSubresource":true},"v1alpha1":{"root":14,"statusSubresource":true}}}',
    crossplane: "Claim",
  },
};

// Written by "crdshift generate". Do not edit: change the CRD and run that again.
import type { Crd } from "crdshift";

export type SiteV1alpha1 = {
  apiVersion: "example.com/v1alpha1";
  kind: "Site";
  metadata: Metadata;
  spec?: V1alpha1Spec;
};

export type SiteV1beta1 = {
  apiVersion: "example.com/v1beta1";
  kind: "Site";
  metadata: Metadata;
  spec?: V1beta1Spec;
};

export type SiteV1 = {
  apiVersion: "example.com/v1";
  kind: "Site";
  metadata: Metadata;
  spec?: V1Spec;
};

export type SiteVersions = {
  v1alpha1: SiteV1alpha1;
  v1beta1: SiteV1beta1;
  v1: SiteV1;
};

type Metadata = {
  annotations?: { [key: string]: string };
  labels?: { [key: string]: string };
  name?: string;
  namespace?: string;
  [key: string]: unknown;
};

type V1alpha1Params = {
  name: string;
  value?: string;
};

type V1alpha1Git = {
  branch?: string;
  url?: string;
};

type V1alpha1Source = {
  archive?: { url?: string };
  git?: V1alpha1Git;
};

type V1alpha1Spec = {
  domain?: string;
  drafts?: boolean;
  memoryMiB?: number | bigint;
  params?: V1alpha1Params[];
  source?: V1alpha1Source;
  theme?: string;
};

type V1beta1Source = {
  archive?: { url?: string };
  git?: V1alpha1Git;
  type?: "Git" | "Archive" | "Oci";
};

type V1beta1Spec = {
  drafts?: boolean;
  memory?: string;
  params?: V1alpha1Params[];
  source?: V1beta1Source;
};

type V1Source = {
  archive?: { url?: string };
  git?: V1alpha1Git;
  oci?: { image?: string };
  type?: "Git" | "Archive" | "Oci";
};

type V1Spec = {
  hostname?: string;
  memory?: string;
  params?: V1alpha1Params[];
  source?: V1Source;
};

export const site: Crd<SiteVersions> = {
  crdshift: "crd",
  format: 1,
  name: "sites.example.com",
  group: "example.com",
  kind: "Site",
  digest: "2e5fvkkrsnb4ur5o",
  versions: { v1alpha1: 19, v1beta1: 22, v1: 14 },
  schemas: '[{"nullable":true,"type":"any"},{"type":"string"},{"type":"object","values":1},{"format":"label","type":"string"},{"type":"object","values":3},{"properties":[["annotations",2],["labels",4]],"type":"object","values":0},{"properties":[["name",1],["value",1]],"type":"object"},{"items":6,"keys":["name"],"type":"array"},{"properties":[["url",1]],"type":"object"},{"properties":[["branch",1],["url",1]],"type":"object"},{"properties":[["image",1]],"type":"object"},{"enum":["Git","Archive","Oci"],"type":"string"},{"properties":[["archive",8],["git",9],["oci",10],["type",11]],"type":"object"},{"properties":[["hostname",1],["memory",1],["params",7],["source",12]],"type":"object"},{"properties":[["apiVersion",1],["kind",1],["metadata",5],["spec",13]],"type":"object"},{"type":"boolean"},{"type":"integer"},{"properties":[["archive",8],["git",9]],"type":"object"},{"properties":[["domain",1],["drafts",15],["memoryMiB",16],["params",7],["source",17],["theme",1]],"type":"object"},{"properties":[["apiVersion",1],["kind",1],["metadata",5],["spec",18]],"type":"object"},{"properties":[["archive",8],["git",9],["type",11]],"type":"object"},{"properties":[["drafts",15],["memory",1],["params",7],["source",20]],"type":"object"},{"properties":[["apiVersion",1],["kind",1],["metadata",5],["spec",21]],"type":"object"}]',
  constraints: '{"rows":[{"keywords":{"required":["name"]}},{"items":0},{"properties":{"params":1}},{"properties":{"spec":2}}],"versions":{"v1":{"root":3,"statusSubresource":false},"v1alpha1":{"root":3,"statusSubresource":false},"v1beta1":{"root":3,"statusSubresource":false}}}',
};

// Written by "crdshift generate". Do not edit: change the CRD and run that again.
import type { Crd } from "crdshift";

export type CustomUserV1 = {
  apiVersion: "example.com/v1";
  kind: "CustomUser";
  metadata: Metadata;
  spec?: V1Spec;
};

export type CustomUserV2 = {
  apiVersion: "example.com/v2";
  kind: "CustomUser";
  metadata: Metadata;
  spec?: V2Spec;
};

export type CustomUserV3 = {
  apiVersion: "example.com/v3";
  kind: "CustomUser";
  metadata: Metadata;
  spec?: { user?: string };
};

export type CustomUserVersions = {
  v1: CustomUserV1;
  v2: CustomUserV2;
  v3: CustomUserV3;
};

type Metadata = {
  annotations?: { [key: string]: string };
  labels?: { [key: string]: string };
  name?: string;
  namespace?: string;
  [key: string]: unknown;
};

type V1Spec = {
  password?: string;
  username?: string;
};

type V2Spec = {
  pass?: string;
  user?: string;
};

export const customUser: Crd<CustomUserVersions> = {
  crdshift: "crd",
  format: 1,
  name: "customusers.example.com",
  group: "example.com",
  kind: "CustomUser",
  digest: "62fyhe64dcd7bxp3",
  versions: { v1: 7, v2: 9, v3: 11 },
  schemas: '[{"nullable":true,"type":"any"},{"type":"string"},{"type":"object","values":1},{"format":"label","type":"string"},{"type":"object","values":3},{"properties":[["annotations",2],["labels",4]],"type":"object","values":0},{"properties":[["password",1],["username",1]],"type":"object"},{"properties":[["apiVersion",1],["kind",1],["metadata",5],["spec",6]],"type":"object"},{"properties":[["pass",1],["user",1]],"type":"object"},{"properties":[["apiVersion",1],["kind",1],["metadata",5],["spec",8]],"type":"object"},{"properties":[["user",1]],"type":"object"},{"properties":[["apiVersion",1],["kind",1],["metadata",5],["spec",10]],"type":"object"}]',
  constraints: '{"rows":[],"versions":{"v1":{"statusSubresource":false},"v2":{"statusSubresource":false},"v3":{"statusSubresource":false}}}',
};

import type { Crd } from "crdshift";

// A CRD's types as `crdshift generate` writes them, with one field of each kind.

type Metadata = { name?: string; namespace?: string; labels?: { [key: string]: string }; [key: string]: unknown };
type Resource<Spec> = { apiVersion: string; kind: "Shop"; metadata: Metadata; spec?: Spec };

export type Old = Resource<{
  timeout?: string;
  enabled?: boolean;
  memory?: number | bigint | string;
  tags?: string[];
  args?: { [key: string]: string };
  "x.y"?: string;
  free?: unknown;
  open?: { known?: string; [key: string]: unknown };
  steps?: { name: string; on?: boolean; image?: string; ref?: { key?: string } }[];
  sidecars?: { name: string; on?: boolean }[] | null;
  source?: { git?: { url: string } };
}>;

export type New = Resource<{
  timeoutSeconds?: number;
  mode?: "Fast" | "Slow";
  memory?: number | bigint;
  tags?: string[];
  args?: { name: string; value?: string }[];
  tasks?: { name: string; off?: boolean; container?: string }[];
  sidecars?: { name: string; off?: boolean; container?: string }[];
  source?: { type: "Git" | "Oci"; git?: { url: string }; oci?: { image: string } };
}>;

export type Versions = { v1: Old; v2: New; v3: New };
export declare const shop: Crd<Versions>;

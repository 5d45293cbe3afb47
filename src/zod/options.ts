import type { input } from "zod/v4/core";
import { DefinitionError } from "../core/errors.ts";
import { suggestion } from "../core/nearest.ts";
import type { ZodSchema } from "./zod-node.ts";

/** A column of `kubectl get`. */
export interface PrinterColumn {
  readonly name: string;
  /** Such as `.spec.replicas`. */
  readonly jsonPath: string;
  /** @default the type of the field */
  readonly type?: "string" | "integer" | "number" | "boolean" | "date";
  readonly description?: string;
  readonly format?: string;
  /** Above 0, the column shows only with `-o wide`. */
  readonly priority?: number;
}

export interface Subresources {
  readonly status?: boolean | Readonly<Record<string, never>>;
  readonly scale?: {
    readonly specReplicasPath: string;
    readonly statusReplicasPath: string;
    readonly labelSelectorPath?: string;
  };
}

/** What may be said for one version, or once for all. */
export interface SharedOptions {
  /** @default the status subresource, if the schema has `status` */
  readonly subresources?: Subresources;
  readonly printerColumns?: readonly PrinterColumn[];
  /** The CRD's own name for `printerColumns`. */
  readonly additionalPrinterColumns?: readonly PrinterColumn[];
  readonly selectableFields?: readonly { readonly jsonPath: string }[];
}

export interface VersionOptions extends SharedOptions {
  /** Of the whole object, such as `z.object({ spec, status })`. It needs no `apiVersion`, `kind` or `metadata`. */
  readonly schema: ZodSchema;
  /** @default true for the version that Kubernetes ranks highest */
  readonly storage?: boolean;
  /** @default true */
  readonly served?: boolean;
  readonly deprecated?: boolean;
  readonly deprecationWarning?: string;
}

export type VersionsOption =
  Readonly<Record<string, ZodSchema | VersionOptions>> | readonly (VersionOptions & { readonly name: string })[];

type VersionNames<Versions> = Versions extends readonly { name: infer Name }[] ? Name : keyof Versions;

export interface CrdOptions<Versions extends VersionsOption = VersionsOption> extends SharedOptions {
  readonly group: string;
  readonly kind: string;
  readonly plural: string;
  /** @default "Namespaced" */
  readonly scope?: "Namespaced" | "Cluster";
  readonly versions: Versions;
  /** Another way to name the storage version. */
  readonly storage?: NoInfer<VersionNames<Versions>>;
  /** @default the kind in lower case */
  readonly singular?: string;
  readonly shortNames?: readonly string[];
  readonly categories?: readonly string[];
  /** Of the CRD itself. */
  readonly labels?: Readonly<Record<string, string>>;
  readonly annotations?: Readonly<Record<string, string>>;
}

/** An int64 arrives as a bigint only outside the safe range. */
type Stored<T> = T extends bigint ? number | bigint : T extends object ? { [Key in keyof T]: Stored<T[Key]> } : T;

interface TypedMetadata {
  name?: string;
  namespace?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  [field: string]: unknown;
}

/** zod's input type, since a conversion applies no defaults. */
type ZodObjectOf<Version> = { apiVersion: string; kind: string; metadata: TypedMetadata } & Stored<
  input<Version extends { schema: infer Schema } ? Schema : Version>
>;

/** The object type of each version. */
export type ObjectsOf<Versions> = Versions extends readonly (infer Version extends { name: string })[]
  ? { [Each in Version as Each["name"]]: ZodObjectOf<Each> }
  : { -readonly [Name in keyof Versions]: ZodObjectOf<Versions[Name]> };

export const SHARED_OPTIONS: readonly string[] = [
  "subresources",
  "printerColumns",
  "additionalPrinterColumns",
  "selectableFields",
];

/** A misspelled option would otherwise change the CRD without a word. */
export function refuseUnknown(options: object, known: readonly string[]): void {
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown === undefined) return;
  throw new DefinitionError(`${JSON.stringify(unknown)} is not an option.${suggestion(unknown, known)}`);
}

import type { Crd, Untyped } from "../crd/crd.ts";
import type { Schema } from "../crd/schema.ts";
import type { Path } from "../json/path.ts";
import type { Json, JsonObject } from "../json/value.ts";
import type { VersionHints } from "../mapping/table.ts";
import type { Counterpart } from "../mapping/translate.ts";
import type { PatchOutcome } from "../preserve/merge.ts";
import type { Patch } from "../preserve/patch.ts";
import type { ConvertRequest, ExternalLink, Link, VersionName } from "../rules/links.ts";
import type { CompiledRule } from "../rules/rule.ts";

/** A place whose value went into an annotation, or would have without `preserve: false`. */
export interface HiddenField {
  readonly link: string;
  /** The version in which `path` is spelled. */
  readonly version: string;
  readonly path: string;
}

/** One stored patch, and what became of it when the object returned to the version that it belongs to. */
export interface RestoredField extends HiddenField {
  /** `set` and `insertItem` put `value` back, `delete` removes what the rules made up, and `reorder` sorts a list. */
  readonly action: Patch["kind"];
  /** `path`, with the key or the former index of each item. */
  readonly place: string;
  readonly value?: Json;
  /** `otherObject` is for status that was stored with another uid, as in a copy or a restored backup. */
  readonly outcome: PatchOutcome | "otherObject";
}

export interface ConvertOptions {
  /** With `false`, hidden fields are dropped instead of being written to annotations. Existing ones still restore. */
  readonly preserve?: boolean;
  /**
   * Converts as for a cluster: a hidden value that only equals its default gets no annotation, and the result has the
   * defaults of the fields that the source version cannot hold.
   */
  readonly supplyDefaults?: boolean;
  readonly request?: ConvertRequest;
  readonly onHidden?: (field: HiddenField, object: JsonObject) => void;
  /** Unlike the other callbacks, this one is given values of the object. */
  readonly onRestore?: (field: RestoredField, object: JsonObject) => void;
  /** An annotation of ours was malformed or forged, and has been removed. The reason holds no value. */
  readonly onDropped?: (dropped: { readonly annotation: string; readonly reason: string }, object: JsonObject) => void;
  /** The object has a field that our copy of its schema lacks. Setting this costs one walk over the object. */
  readonly onUnknownField?: (path: Path, object: JsonObject) => void;
}

/** A create or an update, as admission sees it. Both objects are in the version that the client uses. */
export interface Write {
  readonly object: object;
  /** Absent in a create. */
  readonly oldObject?: object;
  /** `status` for a write to that subresource. */
  readonly subresource?: string;
  readonly fieldManager?: string;
}

/** The object to go on with, or why the write is refused. The API server shows the warnings to the client. */
export type Admission = { readonly warnings: readonly string[] } & (
  | { readonly allowed: true; readonly object: JsonObject }
  | { readonly allowed: false; readonly message: string }
);

/** A converter between all versions of one kind. A version is given as `v1` or as `group/v1`. */
export interface Conversion<Versions = Untyped> {
  readonly crdshift: "conversion";
  readonly crd: Crd<Versions>;
  readonly group: string;
  readonly kind: string;
  /** Those of the CRD, which can be asked for. */
  readonly versions: readonly string[];
  /** The OpenAPI schemas of the internal versions. The members from `schema` on take their names too. */
  readonly internal: Readonly<Record<string, JsonObject>>;
  /** As given, but flat, and with short version names. */
  readonly links: readonly (Link | ExternalLink)[];
  /** The rules of all links, each with its description and its effects. `under` is spelled out. */
  readonly rules: readonly CompiledRule[];
  /** Of the schemas and the declarative rules. */
  readonly digest: string;
  /** Whether any link is external, so that `convert` cannot serve every route. */
  readonly external: boolean;
  /** Of an XRD with `claimNames`: the same rules for the claim. `convert` takes objects of both kinds. */
  readonly claim?: Conversion;

  /** The result shares unchanged parts with the input, which is never changed. */
  convert<To extends VersionName<Versions>>(
    object: object,
    version: To | `${string}/${To}`,
    options?: ConvertOptions,
  ): Versions[To];
  convertAsync<To extends VersionName<Versions>>(
    object: object,
    version: To | `${string}/${To}`,
    options?: ConvertOptions,
  ): Promise<Versions[To]>;
  /** Converts objects of any versions, in order, and hands an external link all that wait for it in one call. */
  convertAll<To extends VersionName<Versions>>(
    objects: readonly object[],
    version: To | `${string}/${To}`,
    options?: ConvertOptions,
  ): Promise<Versions[To][]>;

  /** Makes sure that a write loses, forges and revives no hidden field. This is all that `POST /admit` decides. */
  admit(write: Write): Admission;
  admitAsync(write: Write, options?: Pick<ConvertOptions, "request">): Promise<Admission>;

  schema(version: string): Schema;
  /** The versions passed on the way, both ends included; undefined if one-way links leave no way. */
  route(from: string, to: string): readonly string[] | undefined;
  /** Follows a place through the declarative rules; none if it is hidden or discarded. External links copy by path. */
  translate(from: string, to: string, path: Path): readonly Counterpart[];
  /** The places of `from` that are discarded on the way to `to`, traced through every link. */
  discards(from: string, to: string): readonly Path[];
  /** The object as it is spelled after a round trip by way of this version. Only `normalize` changes it. */
  respell<T extends object>(object: T, version: string): T;
  hints(version: string): VersionHints;
}

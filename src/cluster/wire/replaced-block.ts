import { compactCrd } from "../../core/crd/crd.ts";
import type { ConversionBlock } from "../../core/crd/manifest.ts";
import { parseJson, stringifyJson } from "../../core/json/text.ts";
import { putAt } from "../../core/json/tree.ts";
import { getOwn, isObject, mapFields } from "../../core/json/value.ts";
import { type Definition, sameAddress, wiredEndpoint, withSpec } from "../api/crds.ts";

const REPLACED = "crdshift.dev/replaced-conversion";

/** What `wire` keeps of the webhook that it replaces, in an annotation of the CRD. */
interface Replaced {
  readonly conversion: ConversionBlock;
  /** The annotations that had its CA injected, and that `wire` took out. */
  readonly annotations?: Readonly<Record<string, string>>;
  /** Of the schemas that it converted between. */
  readonly schemaDigest?: string;
  /** Set if it is a function of ours that also admitted the writes. */
  readonly admitted?: true;
}

function withAnnotation(crd: Definition, name: string, value: string | undefined): Definition {
  return putAt(crd, ["metadata", "annotations", name], value) as Definition;
}

/** `next` with a record of the webhook of `live`, if that is another. A new CA or cluster name alone replaces none. */
export function recordingReplaced(live: Definition | undefined, next: Definition, admitted: boolean): Definition {
  if (!live || !wiredEndpoint(live) || sameAddress(live, next)) return next;
  const annotations = mapFields(live.metadata.annotations ?? {}, (value, name) =>
    getOwn(next.metadata.annotations, name) === undefined ? value : undefined,
  );
  const record = {
    conversion: live.spec.conversion,
    annotations,
    schemaDigest: compactCrd(live).digest,
    admitted: admitted || undefined,
  };
  return withAnnotation(next, REPLACED, stringifyJson(record));
}

export function readReplaced(crd: Definition): Replaced | undefined {
  const text = crd.metadata.annotations?.[REPLACED];
  if (text === undefined) return undefined;
  try {
    const record = parseJson(text);
    if (isObject(getOwn(record, "conversion"))) return record as unknown as Replaced;
  } catch {
    // The error below says what the parser would, without quoting a secret path.
  }
  throw new Error(`${crd.metadata.name}: its annotation ${REPLACED} is damaged. Put the former block back by hand.`);
}

/** The CRD with the recorded webhook back in place, and without the record. */
export function withReplaced(crd: Definition, { conversion, annotations = {} }: Replaced): Definition {
  const restored = Object.entries(annotations).reduce((sum, entry) => withAnnotation(sum, ...entry), crd);
  return withSpec(withAnnotation(restored, REPLACED, undefined), { conversion });
}

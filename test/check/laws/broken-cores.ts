import { parseJson, stringifyJson, withoutPreserved } from "crdshift";
import { clone, equal, getOwn, isObject, setOwn } from "../../../src/core/json/value.ts";
import { PRESERVED_PREFIX } from "../../../src/core/rules/metadata.ts";

// Conversions that are wrong in the ways in which real webhooks are. The law checks must catch each.

/** The conversion with its `convert` replaced. */
export function withConvert(real, convert) {
  return new Proxy(real, { get: (target, key) => (key === "convert" ? convert : target[key]) });
}

/** Keeps a copy of the source in one annotation, and leaves it to `merge` what comes back of it. */
function stashing(real, merge) {
  const plain = (object, version) => real.convert(withoutPreserved(object), version, { preserve: false });
  return withConvert(real, (object, version, options) => {
    if (options?.preserve === false) return plain(object, version);
    const stash = object.metadata?.annotations?.[`${PRESERVED_PREFIX}${version}`];
    const own = { metadata: {}, ...withoutPreserved(object) };
    const from = own.apiVersion.split("/")[1];
    const restore = (converted, [source, unedited]) => {
      if (equal(own, unedited)) return source;
      const held = plain(plain(source, from), version);
      return equal(converted, held) ? source : merge(converted, source, held);
    };
    const result = stash ? restore(plain(own, version), parseJson(stash)) : plain(own, version);
    if (equal(plain(result, from), own)) return result;
    const annotations = { ...result.metadata.annotations, [`${PRESERVED_PREFIX}${from}`]: canonical([own, result]) };
    return { ...result, metadata: { ...result.metadata, annotations } };
  });
}

function canonical(value) {
  const sorted = (inner) => {
    if (Array.isArray(inner)) return inner.map(sorted);
    return isObject(inner)
      ? Object.fromEntries(
          Object.keys(inner)
            .sort()
            .map((key) => [key, sorted(inner[key])]),
        )
      : inner;
  };
  return stringifyJson(sorted(value));
}

/** Puts back what `held` lacks. `pair` says which old item an item of a list is; `revive` recreates a deleted parent. */
function merger({ pair, revive }) {
  return function merge(now, source, held) {
    if (equal(now, held)) return source;
    if (Array.isArray(now) && Array.isArray(source) && Array.isArray(held)) {
      return now.map((item, index) => {
        const old = pair(item, index, held);
        return old in source ? merge(item, source[old], held[old]) : item;
      });
    }
    if (!isObject(source) || !(isObject(now) || (now === undefined && revive))) return now;
    const merged = clone(now ?? {});
    for (const key of Object.keys(source)) {
      const value = merge(getOwn(now, key), source[key], getOwn(held, key));
      if (value !== undefined) setOwn(merged, key, value);
    }
    return now === undefined && Object.keys(merged).length === 0 ? undefined : merged;
  };
}

const byContent = (item, _, held) => held.findIndex((old) => equal(old, item));

/** The stashed spec wins over every edit. */
export const overridingEdits = (real) =>
  stashing(real, (now, source) => ({ ...now, ...(source.spec && { spec: source.spec }) }));

/** Hidden fields come back only if nothing in the spec was edited. */
export const forgettingOnEdit = (real) =>
  stashing(real, (now, source, held) =>
    source.spec && equal(now.spec, held.spec) ? { ...now, spec: source.spec } : now,
  );

/** A hidden field goes to whichever item now has its index. */
export const keyedByIndex = (real) => stashing(real, merger({ pair: (_, index) => index }));

/** It reads no sketches, so an item keeps its hidden fields only while it is exactly as it was. */
export const keyedByContent = (real) =>
  withConvert(real, (object, version, options) => {
    const blind = stringifyJson(object).replace(/\\"k\\":\\"[\w.,/]*\\",/g, "");
    return real.convert(parseJson(blind), version, options);
  });

/** A hidden field brings back the parent that a client deleted. */
export const revivingParents = (real) => stashing(real, merger({ pair: byContent, revive: true }));

/** Nothing is preserved. */
export const lossy = (real) =>
  withConvert(real, (object, version) => real.convert(object, version, { preserve: false }));

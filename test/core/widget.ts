import { conversion, link, withoutPreserved } from "crdshift";
import { expect } from "vitest";
import { PRESERVED_PREFIX } from "../../src/core/rules/metadata.ts";

// Small CRDs for tests, all of the kind Widget.

export const string = { type: "string" };
export const integer = { type: "integer" };
export const boolean = { type: "boolean" };
export const anything = { "x-kubernetes-preserve-unknown-fields": true };
export const object = (properties, more = {}) => ({ type: "object", properties, ...more });
export const list = (items, more = {}) => ({ type: "array", items, ...more });
export const map = (values) => ({ type: "object", additionalProperties: values });
export const listMap = (keys, properties) =>
  list(object(properties, { required: keys }), { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": keys });

/** Each version is given by the fields of its spec. */
export function widgetCrd(specs, statuses = {}) {
  const versions = Object.entries(specs).map(([name, spec], index) => ({
    name,
    served: true,
    storage: index === 0,
    subresources: { status: {} },
    schema: { openAPIV3Schema: object({ spec: object(spec), status: object(statuses[name] ?? {}) }) },
  }));
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "widgets.example.com" },
    spec: { group: "example.com", scope: "Namespaced", names: { kind: "Widget", plural: "widgets" }, versions },
  };
}

export function widget(version, spec, metadata = {}) {
  return {
    apiVersion: `example.com/${version}`,
    kind: "Widget",
    metadata: { name: "w", namespace: "n", ...metadata },
    spec,
  };
}

export function ours(resource) {
  return Object.fromEntries(
    Object.entries(resource.metadata.annotations ?? {}).filter(([name]) => name.startsWith(PRESERVED_PREFIX)),
  );
}

/** The spec in the other version, which must have lost nothing and so carry no annotation. */
export function quietly(converted) {
  expect(ours(converted)).toEqual({});
  return converted.spec;
}

export function deepFreeze(value) {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

/** Converts, and checks on the way that the input stays untouched and that two round trips lose nothing. */
export function lossless(converter, source, version) {
  const converted = converter.convert(deepFreeze(source), version);
  const back = converter.convert(deepFreeze(converted), source.apiVersion);
  expect(withoutPreserved(back)).toEqual(withoutPreserved(source));
  expect(converter.convert(back, version)).toEqual(converted);
  return converted;
}

/** Two versions, `a` and `b`, and one link. */
export function pair(a, b, rules = []) {
  const converter = conversion(widgetCrd({ a, b }), [link("a", "b", rules)]);
  return {
    converter,
    up: (spec, metadata?) => lossless(converter, widget("a", spec, metadata), "b"),
    down: (spec, metadata?) => lossless(converter, widget("b", spec, metadata), "a"),
    /** The spec in `a` after a client has changed it in `b`, which must read back there as that client wrote it. */
    edited(spec, edit) {
      const sent = structuredClone(lossless(converter, widget("a", spec), "b"));
      edit(sent.spec, sent);
      const result = converter.convert(deepFreeze(sent), "a");
      expect(withoutPreserved(converter.convert(result, "b"))).toEqual(withoutPreserved(sent));
      return result.spec;
    },
  };
}

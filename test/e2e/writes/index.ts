import { conversion, custom, fill, link, move } from "crdshift";
import { boolean, integer, list, listMap, object, string, widgetCrd } from "../../core/widget.ts";

// Only v2 has the fields named `h`, and only v1 has `status.note`.

const h = { ...integer, maximum: 10 };
const fields = (more) => ({
  a: string,
  p: object({ v: boolean, ...more }),
  items: list(object({ url: string, ...more })),
  entries: listMap(["name"], { name: string, ...more }),
  ...more,
});
const statuses = { v1: { phase: string, note: string }, v2: { phase: string, ready: boolean } };

function kind(name: string, storage: string, specs, rules) {
  const crd = widgetCrd(specs, statuses);
  crd.spec.group = `${name}.${storage}.example.com`;
  crd.metadata.name = `widgets.${crd.spec.group}`;
  for (const version of crd.spec.versions) version.storage = version.name === storage;
  return { crd, converter: conversion(crd, [link("v1", "v2", rules)]) };
}

function refuseBad(source) {
  if (source.spec?.a === "unconvertible") throw new Error("this value has no meaning in v2");
}

export const setups = ["v1", "v2"].map((storage) => ({
  storage,
  plain: kind(
    "plain",
    storage,
    { v1: { ...fields(), before: string }, v2: { ...fields({ h }), after: string, certs: string } },
    [move("spec.before", "spec.after")],
  ),
  defaults: kind("defaults", storage, { v1: fields(), v2: fields({ h: { ...integer, default: 1 } }) }, []),
  filled: kind("filled", storage, { v1: { a: string }, v2: { a: string, h } }, [fill("v2", "spec.h", 1)]),
  code: kind("code", storage, { v1: { a: string }, v2: { a: string } }, [custom({ up: refuseBad })]),
}));

export default setups.flatMap(({ storage: _, ...kinds }) => Object.values(kinds).map(({ converter }) => converter));

import { conversion, durationToSeconds, keep, link, move } from "crdshift";
import { integer, list, listMap, map, object, string, widgetCrd } from "../../core/widget.ts";

// The twin has one version that holds every field. v1 spells the shared ones as it does. v2 renames three of them and has
// fields with defaults. v3 renames one more, and has fields of its own.

const set = list(string, { "x-kubernetes-list-type": "set" });
const pairOf = (a, b) => object({ [a]: string, [b]: string });

const defaulted = { ...string, default: "v0" };

function fields(old: boolean, fresh: boolean, newest: boolean) {
  const only = (has, properties) => (has ? properties : {});
  const spec = {
    name: string,
    replicas: integer,
    timeout: string,
    labels: map(string),
    shared: object({
      v: string,
      w: string,
      ...only(old, { old1: string, old2: string }),
      ...only(fresh, { new1: string }),
      ...only(newest, { third: string }),
    }),
    items: listMap(["name"], {
      name: string,
      v: string,
      ...only(old, { old: string }),
      ...only(fresh, { new1: string, new2: string, weight: defaulted }),
      ...only(newest, { third: string }),
    }),
    ...only(old, { oldLeaf: string, oldObject: pairOf("x", "y"), oldMap: map(string), oldList: list(string) }),
    ...only(fresh, {
      newLeaf: string,
      mode: defaulted,
      newObject: object({ x: string, y: defaulted }),
      newSet: set,
      newItems: listMap(["name"], { name: string, v: string }),
    }),
    ...only(newest, { thirdLeaf: string, thirdMode: defaulted }),
  };
  const status = {
    phase: string,
    ...only(old, { oldNote: string }),
    ...only(fresh, { count: integer, conditions: listMap(["type"], { type: string, status: string, reason: string }) }),
  };
  return { spec, status };
}

/** What a client of each version can see, spelled as in the twin. */
export const visible = {
  v1: fields(true, false, false),
  v2: fields(false, true, false),
  v3: fields(false, true, true),
  twin: fields(true, true, true),
};
export const VERSIONS = ["v1", "v2", "v3"];

/** An object, a manifest or a merge patch of the twin, spelled as in a version. */
export function spell(version: string, resource) {
  if (version === "v1" || !resource.spec) return resource;
  const { replicas, timeout, items, name, ...rest } = resource.spec;
  const timeoutSeconds = timeout && Number.parseInt(timeout, 10);
  const moved = Object.entries({
    size: replicas,
    timeoutSeconds,
    entries: items,
    [version === "v3" ? "title" : "name"]: name,
  }).filter(([, value]) => value !== undefined);
  return { ...resource, spec: { ...rest, ...Object.fromEntries(moved) } };
}

function crdIn(group: string, specs, statuses, storage: string) {
  const crd = widgetCrd(specs, statuses);
  const versions = crd.spec.versions.map((version) => ({ ...version, storage: version.name === storage }));
  return { ...crd, metadata: { name: `widgets.${group}` }, spec: { ...crd.spec, group, versions } };
}

export const twinCrd = crdIn("twin.example.com", { v1: visible.twin.spec }, { v1: visible.twin.status }, "v1");

function converted(storage: string, kept: boolean) {
  const renamed = ({ replicas, timeout: _, items, ...same }) => ({
    ...same,
    size: replicas,
    timeoutSeconds: integer,
    entries: items,
  });
  const { name: title, ...third } = renamed(visible.v3.spec);
  const crd = crdIn(
    `${storage}-${kept ? "kept" : "plain"}.example.com`,
    { v1: visible.v1.spec, v2: renamed(visible.v2.spec), v3: { ...third, title } },
    Object.fromEntries(VERSIONS.map((version) => [version, visible[version].status])),
    storage,
  );
  const rules = [
    move("spec.replicas", "spec.size"),
    move("spec.timeout", "spec.timeoutSeconds", durationToSeconds()),
    move("spec.items", "spec.entries"),
    ...(kept ? [keep("v1", "spec.shared")] : []),
  ];
  const links = [link("v1", "v2", rules), link("v2", "v3", [move("spec.name", "spec.title")])];
  return { crd, storage, kept, converter: conversion(crd, links) };
}

export const setups = [...VERSIONS.map((storage) => converted(storage, false)), converted("v1", true)];

export default setups.map(({ converter }) => converter);

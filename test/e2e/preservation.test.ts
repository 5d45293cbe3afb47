import { conversion, link, move } from "crdshift";
import { type RunningServer, serve } from "crdshift/node";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { webhookConfiguration } from "../../src/install/admission.ts";
import { anything, boolean, integer, list, listMap, object, string, widgetCrd } from "../core/widget.ts";
import { APPLY, type Cluster, resourcePath, startCluster } from "../support/cluster.ts";
import { makeCertificate } from "../support/tls.ts";

// A chain of three versions. Only v1 has the fields named `h`, and v3 renames `p` and `items`.
const open = { type: "object", ...anything };
const env = { name: string, value: string };
const [hiding, seen] = [object({ v: string, h: string }), object({ v: string })];
const later = {
  other: string,
  ports: list(object({ name: string, port: integer })),
  env: listMap(["name"], env),
  config: { type: "object", additionalProperties: true },
  template: { ...open, "x-kubernetes-embedded-resource": true },
};
const specs = {
  v1: {
    other: string,
    h: string,
    p: hiding,
    items: listMap(["name"], { name: string, p: hiding }),
    ports: list(object({ name: string, port: integer, h: string })),
    env: list(object(env)),
    config: open,
    template: open,
  },
  v2: { ...later, p: seen, items: listMap(["name"], { name: string, p: seen }) },
  v3: { ...later, q: seen, entries: listMap(["name"], { name: string, p: seen }) },
};

const setups = ["v1", "v3"].map((storage) => {
  const crd = widgetCrd(specs, { v1: { h: boolean } });
  crd.spec.group = `${storage}-stored.example.com`;
  crd.metadata.name = `widgets.${crd.spec.group}`;
  for (const version of crd.spec.versions) version.storage = version.name === storage;
  const renames = [move("spec.p", "spec.q"), move("spec.items", "spec.entries")];
  return { storage, crd, converter: conversion(crd, [link("v1", "v2"), link("v2", "v3", renames)]) };
});

const certificate = makeCertificate();
let cluster: Cluster;
let server: RunningServer;

beforeAll(async () => {
  cluster = await startCluster();
  const converters = setups.map(({ converter }) => converter);
  server = await serve(converters, { port: 0, tls: certificate, log() {} });
  const endpoint = { url: server.convertUrl, ca: certificate.ca };
  for (const { crd } of setups) {
    const configurations = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations";
    await cluster.ok("POST", configurations, webhookConfiguration(crd, endpoint));
    await cluster.installCrd(crd, endpoint);
  }
});

afterAll(async () => {
  await cluster?.stop();
  await server?.close();
  certificate.remove();
});

describe.for(setups)("with $storage stored", ({ crd }) => {
  const path = (version, name?) => resourcePath(crd, version, name);
  const manifest = (version, name, content) => ({
    apiVersion: `${crd.spec.group}/${version}`,
    kind: "Widget",
    metadata: { name },
    ...content,
  });
  const apply = (manager, version, name, spec) =>
    cluster.ok("PATCH", `${path(version, name)}?fieldManager=${manager}`, manifest(version, name, { spec }), APPLY);
  const read = (name, version = "v1") => cluster.ok("GET", path(version, name));
  const update = async (name, change) => {
    const object = await read(name, "v3");
    change(object.spec);
    await cluster.ok("PUT", path("v3", name), object);
  };

  test("an apply that replaces a parent's last visible field by a hidden one keeps that", async () => {
    await apply("first", "v1", "replaced", { p: { v: "v" }, items: [{ name: "a", p: { v: "v" } }] });
    await apply("second", "v3", "replaced", { other: "o" });
    const spec = { p: { h: "h" }, items: [{ name: "a", p: { h: "h" } }] };
    await apply("first", "v1", "replaced", spec);
    expect((await read("replaced")).spec).toEqual({ ...spec, other: "o" });
  });

  test("an apply that prunes a parent's last visible field leaves another manager's hidden one", async () => {
    const spec = { p: { h: "h" }, items: [{ name: "a", p: { h: "h" } }] };
    await apply("old", "v1", "pruned", spec);
    await apply("new", "v3", "pruned", { other: "o", q: { v: "v" }, entries: [{ name: "a", p: { v: "v" } }] });
    await apply("new", "v3", "pruned", { other: "o" });
    expect((await read("pruned")).spec).toEqual({ ...spec, other: "o" });
  });

  test("a real deletion of a parent takes its hidden field along, and no other item's", async () => {
    const p = { v: "v", h: "h" };
    await apply("old", "v1", "deleted", { p, items: ["a", "b"].map((name) => ({ name, p })) });
    await update("deleted", (spec) => {
      delete spec.q;
      delete spec.entries[0].p;
    });
    expect((await read("deleted")).spec).toEqual({ items: [{ name: "a" }, { name: "b", p }] });
  });

  test("a parent or an item that is deleted and added again starts without hidden fields", async () => {
    const p = { v: "v", h: "h" };
    await apply("old", "v1", "again", { other: "o", p, items: [{ name: "a", p }] });
    const { spec } = await read("again", "v3");
    await update("again", (edited) => Object.assign(edited, { q: undefined, entries: undefined }));
    await update("again", (edited) => Object.assign(edited, spec));
    expect((await read("again")).spec).toEqual({ other: "o", p: { v: "v" }, items: [{ name: "a", p: { v: "v" } }] });
  });

  test("an edited item of a list without keys keeps its hidden field", async () => {
    await apply("old", "v1", "edited", { ports: [{ name: "web", port: 80, h: "h2" }] });
    await update("edited", (spec) => Object.assign(spec.ports[0], { port: 8080 }));
    expect((await read("edited")).spec.ports).toEqual([{ name: "web", port: 8080, h: "h2" }]);
  });

  test("a repeated name survives beside a manager for whom the list is a map", async () => {
    const repeated = ["1", "2"].map((value) => ({ name: "A", value }));
    await apply("new", "v3", "repeated", { other: "o" });
    await apply("old", "v1", "repeated", { env: repeated });
    await apply("new", "v3", "repeated", { other: "changed" });
    await apply("old", "v1", "repeated", { env: repeated, h: "h" });
    expect((await read("repeated")).spec).toEqual({ env: repeated, other: "changed", h: "h" });
  });

  test("what the server would empty or coerce in another version survives, and lists work", async () => {
    const spec = {
      config: { flat: 1, nested: { x: 1 } },
      template: { apiVersion: "v1", kind: "Pod", metadata: { unknown: 1, labels: { a: 1 }, annotations: {} } },
    };
    await apply("old", "v1", "coerced", spec);
    await update("coerced", (edited) => Object.assign(edited, { other: "o" }));
    expect((await read("coerced")).spec).toEqual({ ...spec, other: "o" });
    for (const version of Object.keys(specs)) await cluster.ok("GET", path(version));
  });

  test("an object that is made anew from its spec and annotations has hidden spec fields and no status", async () => {
    await apply("old", "v1", "original", { h: "h" });
    await cluster.ok("PATCH", `${path("v1", "original")}/status`, { status: { h: true } });
    const { metadata, spec } = await read("original", "v3");
    const copy = manifest("v3", "restored", { spec });
    await cluster.ok("POST", path("v3"), {
      ...copy,
      metadata: { ...copy.metadata, annotations: metadata.annotations },
    });
    const [original, restored] = [await read("original"), await read("restored")];
    expect([original.status, restored.spec, restored.status]).toEqual([{ h: true }, { h: "h" }, undefined]);
  });
});

import { defineCrd } from "crdshift";
import { objects } from "crdshift/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import * as z from "zod";
import { hasStatusSubresource } from "../../../src/core/crd/constraints.ts";
import { compactCrd } from "../../../src/core/crd/crd.ts";
import { readRoot } from "../../../src/core/crd/openapi.ts";
import { versionViolations } from "../../../src/core/crd/validation/version.ts";
import { violations } from "../../../src/core/crd/validation/violations.ts";
import { formatPath } from "../../../src/core/json/path.ts";
import { generateModule } from "../../../src/scaffold/generate/module.ts";
import { everyKeyword } from "../../check/schemas.ts";
import { corpusEntries, corpusManifest } from "../../support/corpus.ts";

/** The value that a generated module exports. */
function generated(manifest) {
  const { source, exportName } = generateModule(manifest);
  return new Function(
    `${source.slice(source.indexOf("export const ") + 7).replace(/: Crd<\w+>|^export .*/gm, "")}; return ${exportName}`,
  )();
}
const told = (found) => [...found].map(({ path, reason }) => `${formatPath(path)} ${reason}`).sort();

const spec = z.object({ h: z.int().max(10), id: z.string().regex(/^a/), mode: z.enum(["x"]) });
const widget = defineCrd({
  ...{ group: "example.com", kind: "Widget", plural: "widgets" },
  versions: { v1: z.object({ spec: z.object({}) }), v2: { schema: z.object({ spec }), subresources: { status: {} } } },
});

test.for([
  ["zod", widget],
  ["a parsed manifest", compactCrd(widget.manifest)],
  ["a generated module", generated(widget.manifest)],
])("a CRD from %s knows what each version refuses", ([, crd]) => {
  expect(versionViolations(crd, "v2", { spec: { h: 10, id: "a", mode: "x" } })).toEqual([]);
  expect(told(versionViolations(crd, "v2", { spec: { h: 99, id: "b" } }))).toEqual([
    "spec.h breaks maximum: 10",
    'spec.id breaks pattern: "^a"',
    "spec.mode is required",
  ]);
  expect([hasStatusSubresource(crd, "v1"), hasStatusSubresource(crd, "v2")]).toEqual([false, true]);
});

test("a module without constraints still knows types and enums", () => {
  const { constraints: _, ...older } = generated(widget.manifest);
  expect(told(versionViolations(older, "v2", { spec: { h: 99, id: 1, mode: "y" } }))).toEqual([
    "spec.id is not of type string",
    'spec.mode breaks enum: ["x"]',
  ]);
  expect(hasStatusSubresource(older, "v2")).toBeUndefined();
});

test("a rule finds a name on an object that has only generateName", () => {
  const manifest = structuredClone(widget.manifest);
  manifest.spec.versions[0].schema.openAPIV3Schema["x-kubernetes-validations"] = [
    { rule: "self.metadata.name.startsWith('a-')" },
  ];
  const found = (generateName) =>
    versionViolations(generated(manifest), "v1", { metadata: { generateName }, spec: {} });
  expect([found("a-").length, found("b-").length]).toEqual([0, 1]);
});

/** Drops some fields and changes some scalars. */
function damaged(value, dice) {
  const roll = dice.next().value % 8;
  if (Array.isArray(value)) return [...value, ...(roll === 0 ? value : [])].map((item) => damaged(item, dice));
  if (typeof value === "string") return roll === 0 ? "" : roll === 1 ? `${value} !`.repeat(40) : value;
  if (typeof value === "number") return roll === 0 ? -1e9 : roll === 1 ? 1e10 : value;
  if (typeof value !== "object" || value === null) return value;
  const kept = Object.entries(value).filter((_, index) => index !== roll);
  return Object.fromEntries(kept.map(([key, field]) => [key, damaged(field, dice)]));
}

test.for(["every keyword", ...corpusEntries()])("the module of %s refuses what the whole CRD does", (entry) => {
  const manifest = entry === "every keyword" ? everyKeyword : corpusManifest(entry);
  const crd = generated(manifest);
  for (const { name, schema } of manifest.spec.versions) {
    const whole = readRoot(schema.openAPIV3Schema);
    const cases = fc.tuple(objects(manifest, name), fc.infiniteStream(fc.nat()));
    for (const [{ apiVersion, kind, metadata, ...rest }, dice] of fc.sample(cases, { seed: 1, numRuns: 25 })) {
      const object = { apiVersion, kind, metadata, ...damaged(rest, dice) };
      expect(told(versionViolations(crd, name, object))).toEqual(told(violations(whole, object)));
    }
  }
});

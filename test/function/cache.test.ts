import { copyFileSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { packConstraints } from "../../src/core/crd/constraints.ts";
import { compactCrd } from "../../src/core/crd/crd.ts";
import { readCrds } from "../../src/files/crds.ts";
import { Cache } from "../../src/function/cache.ts";
import { CrdFiles } from "../../src/function/crd-files.ts";
import { cachedManifest } from "../../src/function/manifest-cache.ts";
import { tempFolder } from "../support/cli.ts";

let home: string;
beforeEach(() => {
  home = tempFolder();
  vi.stubEnv("XDG_CACHE_HOME", home);
});
afterEach(() => vi.unstubAllEnvs());

describe("the user's cache", () => {
  const cache = new Cache("things");
  const fileOf = (key = "") => join(home, "crdshift/things", key);

  test("an entry is read back, and only its user can read it", () => {
    cache.write("a", Buffer.from("one"));
    expect([String(cache.read("a")), cache.read("b")]).toEqual(["one", undefined]);
    expect(readdirSync(fileOf())).toEqual(["a"]);
    expect([fileOf(), fileOf("a")].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  });

  test.each([
    ["empty", () => writeFileSync(fileOf("a"), "")],
    ["cut short", () => writeFileSync(fileOf("a"), readFileSync(fileOf("a")).subarray(0, -1))],
    ["altered", () => writeFileSync(fileOf("a"), readFileSync(fileOf("a")).fill("!", 33))],
    ["another key's", () => copyFileSync(fileOf("b"), fileOf("a"))],
  ])("an entry that is %s is a miss, and the next write mends it", (_, damage) => {
    cache.write("a", Buffer.from("one"));
    cache.write("b", Buffer.from("two"));
    damage();
    expect(cache.read("a")).toBeUndefined();
    cache.write("a", Buffer.from("one"));
    expect(String(cache.read("a"))).toBe("one");
  });

  test("a folder that cannot be made is a miss", () => {
    writeFileSync(join(home, "crdshift"), "");
    cache.write("a", Buffer.from("one"));
    expect(cache.read("a")).toBeUndefined();
  });

  test.each([
    { entries: 2, bytes: 10_000 },
    { entries: 10, bytes: 2500 },
  ])("beyond %j, the oldest entries go", (limits) => {
    for (const [second, key] of ["b", "c", "a"].entries()) {
      new Cache("things", limits).write(key, Buffer.alloc(1000));
      utimesSync(fileOf(key), second, second);
    }
    expect(readdirSync(fileOf())).toEqual(["a", "c"]);
  });
});

describe("a large CRD", () => {
  const TEXT = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: widgets.example.com }
spec:
  group: example.com
  names: { kind: Widget, plural: widgets }
  versions:
    - name: v1
      served: true
      schema:
        openAPIV3Schema:
          type: object
          description: ${"word ".repeat(20_000)}
          properties:
            __proto__: { type: integer, default: 9007199254740993 }
            ratio: { type: number, maximum: 1.0e+20 }
`;

  /** A function's folder, and what its generated module holds. */
  function generated(text = TEXT) {
    const folder = tempFolder({ "crds/widgets.yaml": text });
    const { manifest, ...compact } = compactCrd(readCrds([folder])[0].manifest);
    return { folder, manifest, crd: { ...compact, constraints: packConstraints(manifest) } };
  }
  const manifestIn = (folder, crd) => new CrdFiles(folder).manifestOf(crd, []);

  test("it is parsed once, and comes back with exact integers, floats and keys", () => {
    const { folder, crd, manifest } = generated();
    manifestIn(folder, crd);
    const cached = cachedManifest(crd, [{ text: TEXT, file: "elsewhere.yaml" }], () => expect.unreachable());
    expect(cached).toEqual(manifest);
    expect(Object.entries(cached.spec.versions[0].schema.openAPIV3Schema.properties)).toEqual([
      ["__proto__", { type: "integer", default: 9007199254740993n }],
      ["ratio", { type: "number", maximum: 1e20 }],
    ]);
  });

  test("an edit of its file is seen", () => {
    const { folder, crd } = generated();
    manifestIn(folder, crd);
    writeFileSync(join(folder, "crds/widgets.yaml"), TEXT.replace("served: true", "served: false"));
    expect(manifestIn(folder, crd).spec.versions[0].served).toBe(false);
  });

  test("a stale module or a rival definition is refused, although the file is in the cache", () => {
    const { folder, crd } = generated();
    manifestIn(folder, crd);
    const other = TEXT.replace("1.0e+20", "5");
    expect(() => manifestIn(folder, generated(other).crd)).toThrow("is stale");
    writeFileSync(join(folder, "crds/rival.yaml"), other);
    expect(() => manifestIn(folder, crd)).toThrow("is defined twice");
  });
});

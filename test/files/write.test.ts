import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { canonicalJson } from "../../src/core/json/text.ts";
import { parseDocuments } from "../../src/files/read.ts";
import { removeLeftovers, stringifyYaml, writeAtomically } from "../../src/files/write.ts";
import { tempFolder } from "../support/cli.ts";
import { AWKWARD_STRINGS } from "./kubectl-cases.ts";

test("YAML is laid out as kubectl prints it", () => {
  const value = { a: [{ b: 1, c: [] }, [1, 2]], text: "one\ntwo\n", big: 2n ** 62n, gone: undefined, answer: "no" };
  expect(stringifyYaml(value)).toBe(
    'a:\n- b: 1\n  c: []\n- - 1\n  - 2\ntext: |\n  one\n  two\nbig: 4611686018427387904\nanswer: "no"\n',
  );
});

test("any value reads back the same, with our reader and with readers of YAML 1.1 and 1.2", () => {
  const awkward = fc.constantFrom(...AWKWARD_STRINGS);
  const text = fc.oneof(
    awkward,
    fc.string(),
    fc.array(awkward, { maxLength: 3 }).map((parts) => parts.join("")),
  );
  const { json } = fc.letrec((tie) => ({
    json: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(text, fc.constantFrom(null, true, 1.5, 1e-7, 1e21), fc.integer()),
      fc.array(tie("json"), { maxLength: 3 }),
      fc.array(fc.tuple(text, tie("json")), { maxLength: 3 }).map(Object.fromEntries),
    ),
  }));
  fc.assert(
    fc.property(json, (value) => {
      const yaml = stringifyYaml({ value });
      const readings = [parseDocuments(yaml, "f")[0].value, parse(yaml), parse(yaml, { version: "1.1" })];
      for (const reading of readings) expect(canonicalJson(reading)).toBe(canonicalJson({ value }));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("replacing a file keeps its mode and the link to it, and makes missing folders", () => {
  const folder = tempFolder({ "real.yaml": "old" });
  chmodSync(join(folder, "real.yaml"), 0o660);
  symlinkSync("real.yaml", join(folder, "link.yaml"));
  writeAtomically(new Map(["link.yaml", "new/file.yaml"].map((name) => [join(folder, name), "new"])));
  expect(lstatSync(join(folder, "link.yaml")).isSymbolicLink()).toBe(true);
  expect(readFileSync(join(folder, "real.yaml"), "utf8")).toBe("new");
  expect(statSync(join(folder, "real.yaml")).mode & 0o777).toBe(0o660);
  expect(readdirSync(folder, { recursive: true }).sort()).toEqual(["link.yaml", "new", "new/file.yaml", "real.yaml"]);
});

test.each([
  ["cannot be prepared", ["a", "b", "a/below"], /a\/below: a part of this path is a file/],
  ["fails only when the others are in place", ["a", "b", "c", "c/below"], /c: this is a folder/],
])("no file is changed if one %s", (_, names, message) => {
  const folder = tempFolder({ a: "old" });
  expect(() => writeAtomically(new Map(names.map((name) => [join(folder, name), "new"])))).toThrow(message);
  expect(readFileSync(join(folder, "a"), "utf8")).toBe("old");
  expect(readdirSync(folder, { recursive: true }).filter((name) => name !== "c")).toEqual(["a"]);
});

test("only the temporary files of the given files count as leftovers", () => {
  const id = "0f8fad5b-d9cb-469f-a165-70867728950e";
  const kept = [".a.yaml", ".a.yaml.mine.tmp", `.b.yaml.${id}.tmp`, "a.yaml", "b.yaml"];
  const folder = tempFolder(Object.fromEntries([...kept, `.a.yaml.${id}.tmp`].map((name) => [name, ""])));
  expect(removeLeftovers([join(folder, "a.yaml")])).toHaveLength(1);
  expect(readdirSync(folder).sort()).toEqual(kept);
});

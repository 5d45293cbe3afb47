import { readFileSync } from "node:fs";
import { parseJson, withoutPreserved } from "crdshift";
import { expect, test } from "vitest";
import { converter as addedConverter } from "./format-1/added-definition.ts";
import { converter } from "./format-1/definition.ts";
import { ours } from "./widget.ts";

// Users' clusters hold annotations like these. Never regenerate the fixtures: a release that cannot restore them loses data.
const fixtures = parseJson(readFileSync(new URL("format-1/stored.json", import.meta.url), "utf8"));

test.for(fixtures)("annotations of format 1 restore $name", ({ stored, restored }) => {
  const dropped = [];
  const converted = converter.convert(stored, restored.apiVersion, { onDropped: (report) => dropped.push(report) });
  expect(withoutPreserved(converted)).toEqual(restored);
  expect(dropped).toEqual([]);
  expect(withoutPreserved(converter.convert(withoutPreserved(stored), restored.apiVersion))).not.toEqual(restored);
});

const added = parseJson(readFileSync(new URL("format-1/added-members.json", import.meta.url), "utf8"));

test.for(added)("the members added to format 1 keep their meaning in $name", (fixture) => {
  const { stored, restored, changed = stored, changedRestored = restored } = fixture;
  expect(addedConverter.convert(stored, "a")).toEqual(restored);
  // `n` named a field's managers, and the field was withheld once they had lost it. Admission forgets such a field instead.
  const namesManagers = Object.values(ours(stored)).some((text) => "n" in parseJson(text));
  const expected = namesManagers ? { ...changedRestored, spec: restored.spec } : changedRestored;
  expect(addedConverter.convert(changed, "a")).toEqual(expected);
});

test("the fixtures use every key of the format", () => {
  const entries = [...fixtures, ...added].flatMap(({ stored }) => Object.values(ours(stored)).map(parseJson));
  const keys = new Set(entries.flatMap((entry) => [entry, ...(entry.e ?? [])]).flatMap(Object.keys));
  expect([...keys].sort().join("")).toBe("bcdefgiklmnopstuvwxz");
});

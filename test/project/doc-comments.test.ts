import { expect, test } from "vitest";
import { PAGES } from "../docs/pages.ts";
import { read, sourceFiles } from "./sources.ts";

const ENTRY_POINTS = Object.keys(JSON.parse(read("package.json")).exports).filter((name) => !/cdk|json/.test(name));
const SOURCE = sourceFiles("src").map(read).join("\n");

test.each(ENTRY_POINTS)("every function that %s exports has an example in its comment", async (entry) => {
  const exported = Object.entries(await import(`crdshift${entry.slice(1)}`));
  const functions = exported.flatMap(([name, value]) =>
    typeof value === "function" && /^[a-z]/.test(name) ? name : [],
  );
  const hasExample = (name) =>
    new RegExp(`@example(?:(?!\\*/).)*\\*/\\nexport (?:async )?function ${name}\\b`, "s").test(SOURCE);
  expect(functions.length).toBeGreaterThan(0);
  expect(functions.filter((name) => !hasExample(name))).toEqual([]);
});

test("the manual shows every name that crdshift exports", () => {
  const names = [...read("src/index.ts").matchAll(/\{([^}]*)\}/g)].flatMap(([, list]) => list.match(/\w+(?=,|\s*$)/g));
  const shown = new Set(
    PAGES.flatMap(({ file }) => read(file).match(/`\w+|\w+\(/g)).map((code) => /\w+/.exec(code)[0]),
  );
  expect(names).toContain("Codec");
  expect(names.filter((name) => !shown.has(name))).toEqual([]);
});

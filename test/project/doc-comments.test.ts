import { expect, test } from "vitest";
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

import { expect, test } from "vitest";
import { cloudRun } from "../../src/function/targets/cloud-run.ts";

const BUNDLE = { functionPath: "f", outDir: "out", files: [], executables: [], programs: [], digest: "0123456789ab" };

test.each([
  ["crdshift-users", "r0123456789ab"],
  ["x".repeat(40), "r01234"],
])(
  "the revision of %s is tagged with as much of the digest as Cloud Run allows, and wired by that tag",
  (name, tag) => {
    const { commands, next } = cloudRun({ ...BUNDLE, name });
    expect(commands[0].slice(-2)).toEqual(["--tag", tag]);
    expect(next.at(-1)).toBe(`https://${tag}---SERVICE_HOST/convert`);
  },
);

test("a name that leaves no room for a tag is deployed without one, and told what that means", () => {
  const { commands, next, notes } = cloudRun({ ...BUNDLE, name: "x".repeat(41) });
  expect(commands[0]).not.toContain("--tag");
  expect(next.at(-1)).toBe("https://SERVICE_HOST/convert");
  expect(notes.join()).toContain("each deploy reaches every cluster");
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bundleScript } from "../../bench/contestants.ts";
import { call, hostileObject } from "../../bench/hostile.ts";
import { HOSTILE_CASES } from "../../bench/hostile-cases.ts";
import { geometricMean, ratios, rotated, spread } from "../../bench/report.ts";
import { essence } from "../../bench/samples.ts";
import { ROOT, run } from "../support/cli.ts";

const bench = (args: string[]) => run(process.execPath, ["--import", "tsx", "bench/run.ts", ...args]);

test("the benchmark takes the command lines of its page, and refuses a section that it lacks", async () => {
  const lines = [...readFileSync(join(ROOT, "docs/performance.md"), "utf8").matchAll(/^npm run bench -- ([^#\n]+)/gm)];
  expect(lines.length).toBeGreaterThan(0);
  const words = lines.flatMap(([, args]) => args.trim().split(" "));
  expect(await bench([...words, "--help"])).toMatchObject({ status: 0, stdout: expect.stringContaining("Usage") });
  expect(await bench(["speed"])).toMatchObject({ status: 2, stderr: expect.stringContaining('no section "speed"') });
});

test("a ratio is taken within each round, and shown as its median and range", () => {
  expect(spread(ratios([2, 30, 8, 5], [1, 10, 2, 5]))).toBe("2.50 (1.00 to 4.00)");
  expect(geometricMean([1, 4])).toBeCloseTo(2);
  expect([0, 1, 2].map((round) => rotated(["a", "b", "c"], round)[0])).toEqual(["a", "b", "c"]);
});

test("answers are compared without annotations and empty values, and by all else", () => {
  const ours = { metadata: { name: "a", annotations: { x: "1" } }, spec: { list: [{ n: 1 }] } };
  expect(essence({ metadata: { name: "a" }, spec: { list: [{ n: 1 }], none: {} }, status: { ready: false } })).toEqual(
    essence(ours),
  );
  expect(essence({ ...ours, spec: { list: [{ n: 2 }] } })).not.toEqual(essence(ours));
});

test.each([
  "yamlText: data, 350,000 numbers 90 deep",
  "yamlText: 350,000 numbers 90 deep",
  "yamlText: 650 KB of anchors",
  "split: items that hold the separator",
  "durationToSeconds: each item respelled",
])("%s converts under a heap of 256 MiB, into an answer of about its size", async (label) => {
  const { outcome, growth } = call(await bundleScript("hostile-call"), hostileObject(HOSTILE_CASES[label]));
  expect(outcome.kind ?? outcome).toBe("Hostile");
  expect(growth).toBeLessThan(2);
});

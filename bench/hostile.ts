import { deepStrictEqual } from "node:assert";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Untyped } from "../src/core/crd/crd.ts";
import { bundleScript, WORK } from "./contestants.ts";
import { HOSTILE_CASES } from "./hostile-cases.ts";
import { progress, type Section, table } from "./report.ts";
import { GROUP } from "./scaling-cases.ts";

const ETCD_BYTES = 1.5 * 1024 * 1024;

interface Call {
  readonly seconds: number;
  /** The size of the answer over that of the review. */
  readonly growth: number;
  /** The converted object, or the message of the failure. */
  readonly outcome: Untyped | string;
}

const OUT_OF_MEMORY = "the heap is exhausted";

/** Converts to the other version in a new process with a heap of 256 MiB, so that nothing is warm. */
export function call(program: string, object: Untyped): Call {
  const desiredAPIVersion = `${GROUP}/${object.apiVersion.endsWith("v1") ? "v2" : "v1"}`;
  const request = { uid: "bench", desiredAPIVersion, objects: [object] };
  const body = JSON.stringify({ apiVersion: "apiextensions.k8s.io/v1", kind: "ConversionReview", request });
  const file = join(WORK, "hostile.json");
  writeFileSync(file, body);
  const options = {
    encoding: "utf8",
    maxBuffer: 2 ** 28,
    env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined },
  } as const;
  const { status, stdout, stderr } = spawnSync(process.execPath, ["--max-old-space-size=256", program, file], options);
  if (stderr.includes("out of memory")) return { seconds: 0, growth: 0, outcome: OUT_OF_MEMORY };
  deepStrictEqual([status, stderr], [0, ""]);
  const { seconds, answer } = JSON.parse(stdout);
  const { convertedObjects, result } = JSON.parse(answer).response;
  return { seconds, growth: answer.length / body.length, outcome: convertedObjects?.[0] ?? result.message };
}

export function hostileObject(make: () => [version: string, spec: Untyped]): Untyped {
  const [version, spec] = make();
  const object = { apiVersion: `${GROUP}/${version}`, kind: "Hostile", metadata: { name: "bench" }, spec };
  deepStrictEqual(JSON.stringify(object).length <= ETCD_BYTES, true);
  return object;
}

/** The cost of the worst objects that a tenant can store, on their way to the other version and back. */
export async function hostileObjects(): Promise<Section> {
  const program = await bundleScript("hostile-call");
  const rows: string[][] = [];
  const [calls, growths]: [Call[], number[]] = [[], []];
  for (const [label, make] of Object.entries(HOSTILE_CASES)) {
    progress(`hostile: ${label}`);
    const object = hostileObject(make);
    const there = call(program, object);
    // A result that etcd would refuse never comes back from it.
    const storable = typeof there.outcome !== "string" && JSON.stringify(there.outcome).length <= ETCD_BYTES;
    const back = storable ? call(program, there.outcome) : undefined;
    if (typeof back?.outcome === "object") deepStrictEqual(back.outcome.spec, object.spec);
    const both = back ? [there, back] : [there];
    const failure = both.map(({ outcome }) => outcome).find((outcome) => typeof outcome === "string");
    if (failure && failure !== OUT_OF_MEMORY) deepStrictEqual(failure.startsWith("Hostile bench: "), true);
    calls.push(...both);
    growths.push(there.growth);
    const outcome = failure === undefined ? "converts" : failure === OUT_OF_MEMORY ? failure : "fails by name";
    rows.push([label, both.map(({ seconds }) => seconds.toFixed(2)).join(", "), there.growth.toFixed(1), outcome]);
  }
  const slowest = Math.max(...calls.map(({ seconds }) => seconds));
  const exhausted = calls.filter(({ outcome }) => outcome === OUT_OF_MEMORY).length;
  const figure = `${slowest.toFixed(2)} s; ${Math.max(...growths).toFixed(1)} times; ${exhausted} of ${calls.length}`;
  return {
    results: [{ measure: "Hostile objects: slowest call; largest answer; calls that exhaust 256 MiB", figure }],
    details: table(["Object", "CPU time there and back, s", "Answer over review", "Outcome"], rows),
  };
}

import { deepStrictEqual } from "node:assert";
import { GCProfiler, getHeapStatistics } from "node:v8";
import { createHandler } from "crdshift/lambda";
import type { Untyped } from "../src/core/crd/crd.ts";
import type { BenchOptions } from "./contestants.ts";
import { median, progress, ratios, rotated, type Section, spread, table } from "./report.ts";
import { bulk, GROUP, SCALING_CASES, type ScalingCase } from "./scaling-cases.ts";

const SIZES = [15_000, 150_000, 1_500_000] as const;
const handler = createHandler([bulk]);

function eventOf(object: Untyped, version: string): object {
  const request = { uid: "bench", desiredAPIVersion: `${GROUP}/${version}`, objects: [object] };
  const body = JSON.stringify({ apiVersion: "apiextensions.k8s.io/v1", kind: "ConversionReview", request });
  return { rawPath: "/convert", requestContext: { http: { method: "POST" } }, body };
}

async function convert(event: object): Promise<Untyped> {
  const { response } = JSON.parse((await handler(event)).body);
  if (!response.convertedObjects) throw new Error(response.result.message);
  return response.convertedObjects[0];
}

/** The two calls of a round trip, with the client's edit between them. */
async function roundTrip({ spec, edit }: ScalingCase, bytes: number): Promise<object[]> {
  const object = { apiVersion: `${GROUP}/v1`, kind: "Bulk", metadata: { name: "bench" }, spec: spec(bytes) };
  const there = await convert(eventOf(object, "v2"));
  edit?.(there.spec);
  const back = await convert(eventOf(there, "v1"));
  if (edit) deepStrictEqual((await convert(eventOf(back, "v2"))).spec, there.spec);
  else deepStrictEqual(back, object);
  return [eventOf(object, "v2"), eventOf(there, "v1")];
}

async function run(events: readonly object[], times: number): Promise<void> {
  for (let time = 0; time < times; time++) for (const event of events) await handler(event);
}

async function cpuMs(events: readonly object[], times: number): Promise<number> {
  const before = process.cpuUsage();
  await run(events, times);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / times;
}

/** All that a round trip allocates on the heap, which bounds its peak and does not hang on when the collector runs. */
async function allocatedMb(events: readonly object[], times: number): Promise<number> {
  const profiler = new GCProfiler();
  profiler.start();
  const before = getHeapStatistics().used_heap_size;
  await run(events, times);
  let bytes = getHeapStatistics().used_heap_size - before;
  for (const { beforeGC, afterGC } of profiler.stop().statistics) {
    bytes += beforeGC.heapStatistics.usedHeapSize - afterGC.heapStatistics.usedHeapSize;
  }
  return bytes / 1e6 / times;
}

/** How time and memory grow from 15 KB to 150 KB, and from there to 1.5 MB. */
export async function scaling(options: BenchOptions): Promise<Section> {
  const rows: string[][] = [];
  const growth = { time: [] as number[], memory: [] as number[] };
  for (const each of SCALING_CASES) {
    progress(`scaling: ${each.label}`);
    const steps = [];
    for (const bytes of SIZES) {
      // Every size gets the same number of bytes to convert, and so a like share of collections. With less,
      // a round of the largest would depend on whether one falls into it.
      const times = options.scaled((4 * SIZES[2]) / bytes);
      steps.push({ events: await roundTrip(each, bytes), times, ms: [] as number[], mb: 0 });
    }
    for (let round = -1; round < options.scaled(5); round++) {
      for (const { events, times, ms } of rotated(steps, round + 1)) {
        const taken = await cpuMs(events, times);
        if (round >= 0) ms.push(taken);
      }
    }
    for (const step of steps) step.mb = await allocatedMb(step.events, step.times);
    type Step = (typeof steps)[number];
    const [small, middle, large] = steps as [Step, Step, Step];
    const time = [ratios(middle.ms, small.ms), ratios(large.ms, middle.ms)];
    const memory = [middle.mb / small.mb, large.mb / middle.mb];
    growth.time.push(...time.map(median));
    growth.memory.push(...memory);
    const atLargest = `${median(large.ms).toFixed(0)} ms, ${large.mb.toFixed(0)} MB`;
    rows.push([
      each.label,
      ...time.map((rounds) => spread(rounds, 1)),
      memory.map((n) => n.toFixed(1)).join(", "),
      atLargest,
    ]);
  }
  return {
    results: Object.entries(growth).map(([what, factors]) => ({
      measure: `Ten times the size, list length or hidden fields: ${what}, worst case`,
      figure: `${Math.max(...factors).toFixed(1)} times`,
    })),
    details: table(
      ["Round trip", "Time, 15 to 150 KB", "Time, 150 KB to 1.5 MB", "Memory, both steps", "At 1.5 MB"],
      rows,
    ),
  };
}

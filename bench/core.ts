import { deepStrictEqual } from "node:assert";
import { join } from "node:path";
import { parseJson, stringifyJson, withoutPreserved } from "crdshift";
import type { Conversion } from "../src/core/convert/types.ts";
import type { Untyped } from "../src/core/crd/crd.ts";
import { corpusFunction, corpusSamples } from "../test/support/corpus.ts";
import { type BenchOptions, ENTRY } from "./contestants.ts";
import { median, progress, ratios, rotated, type Section, spread, table } from "./report.ts";
import { otherVersion, upstreamInputs } from "./samples.ts";

interface Workload {
  readonly label: string;
  readonly entry: string;
  /** Each object, with the version that it is converted to. */
  readonly jobs: readonly (readonly [Untyped, string])[];
}

function workloads(): Workload[] {
  const certificates = (from: string, to: string): Workload["jobs"] =>
    corpusSamples("certmanager-certificate").flatMap(({ version, object }) => (version === from ? [[object, to]] : []));
  return [
    {
      label: "KubeadmConfigs with many moved fields",
      entry: ENTRY,
      jobs: upstreamInputs().map((object) => [object, otherVersion(object)]),
    },
    {
      label: "Certificates over three links",
      entry: "certmanager-certificate",
      jobs: [...certificates("v1alpha2", "v1"), ...certificates("v1", "v1alpha2")],
    },
  ];
}

/** The CPU time of one of `count` calls, in microseconds. */
function timeEach(count: number, call: (index: number) => unknown): number {
  const before = process.cpuUsage();
  for (let index = 0; index < count; index++) call(index);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / count;
}

/** What converting adds to parsing and printing, without any transport. */
export async function core(options: BenchOptions): Promise<Section> {
  const [results, rows]: [Section["results"], string[][]] = [[], []];
  for (const { label, entry, jobs } of workloads()) {
    progress(`core: ${label}`);
    const conversion: Conversion = (await import(join(corpusFunction(entry), "index.ts"))).default[0];
    for (const [object, to] of jobs) {
      const back = conversion.convert(conversion.convert(object, to), object.apiVersion);
      deepStrictEqual(withoutPreserved(back), object);
    }
    const texts = jobs.map(([object, to]) => ({ text: stringifyJson(object), to }));
    const job = (index: number) => texts[index % texts.length] as (typeof texts)[number];
    const floor = { times: [] as number[], call: (index: number) => JSON.stringify(JSON.parse(job(index).text)) };
    const ours = {
      times: [] as number[],
      call: (index: number) => stringifyJson(conversion.convert(parseJson(job(index).text) as object, job(index).to)),
    };
    for (let round = -2; round < Math.max(options.scaled(9), 2); round++) {
      for (const { times, call } of rotated([ours, floor], round + 2)) {
        const time = timeEach(options.scaled(4000), call);
        if (round >= 0) times.push(time);
      }
    }
    const figure = spread(ratios(ours.times, floor.times));
    results.push({ measure: `${label}: parse, convert and print, over only parsing and printing`, figure });
    rows.push([label, median(ours.times).toFixed(1), median(floor.times).toFixed(1)]);
  }
  return { results, details: table(["Objects", "Parse, convert and print, µs", "Parse and print, µs"], rows) };
}

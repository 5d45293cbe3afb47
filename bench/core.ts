import { deepStrictEqual, ok } from "node:assert";
import { join } from "node:path";
import { parseJson, stringifyJson, withoutPreserved } from "crdshift";
import type { Conversion } from "../src/core/convert/types.ts";
import type { Untyped } from "../src/core/crd/crd.ts";
import { corpusFunction, corpusSamples } from "../test/support/corpus.ts";
import { type BenchOptions, ENTRY } from "./contestants.ts";
import { median, progress, ratios, rotated, type Section, spread, table } from "./report.ts";
import { otherVersion, upstreamInputs } from "./samples.ts";
import { asStored, FORMS } from "./stored.ts";

const CLUSTER = { supplyDefaults: true };

interface Workload {
  readonly label: string;
  readonly entry: string;
  /** Each object, with the version that it is converted to. */
  readonly jobs: readonly (readonly [Untyped, string])[];
}

function workloads(): Workload[] {
  const certificates = (from: string, to: string): Workload["jobs"] =>
    corpusSamples("certmanager-certificate").flatMap(({ version, object }) => (version === from ? [[object, to]] : []));
  const kinds: Workload[] = [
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
  return kinds.flatMap(({ label, entry, jobs }) =>
    Object.entries(FORMS).map(([form, prepare]) => ({
      label: `${label}, ${form}`,
      entry,
      jobs: jobs.map(([object, to]) => [prepare(object, entry), to] as const),
    })),
  );
}

/** The CPU time of one of `count` calls, in microseconds. */
function timeEach(count: number, call: (index: number) => unknown): number {
  const before = process.cpuUsage();
  for (let index = 0; index < count; index++) call(index);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / count;
}

/** The CPU time of each call in each round, after two rounds to warm up. */
function race(calls: readonly ((index: number) => unknown)[], { scaled }: BenchOptions): number[][] {
  const contestants = calls.map((call) => ({ call, times: [] as number[] }));
  for (let round = -2; round < Math.max(scaled(9), 2); round++) {
    for (const { times, call } of rotated(contestants, round + 2)) {
      const time = timeEach(scaled(4000), call);
      if (round >= 0) times.push(time);
    }
  }
  return contestants.map(({ times }) => times);
}

async function conversionOf(entry: string): Promise<Conversion> {
  return (await import(join(corpusFunction(entry), "index.ts"))).default[0];
}

/** What converting adds to parsing and printing, without any transport. */
export async function core(options: BenchOptions): Promise<Section> {
  const [results, rows]: [Section["results"], string[][]] = [[], []];
  for (const { label, entry, jobs } of workloads()) {
    progress(`core: ${label}`);
    const conversion = await conversionOf(entry);
    for (const [object, to] of jobs) {
      const back = conversion.convert(conversion.convert(object, to), object.apiVersion);
      deepStrictEqual(withoutPreserved(back), object);
    }
    const texts = jobs.map(([object, to]) => ({ text: stringifyJson(object), to }));
    const job = (index: number) => texts[index % texts.length] as (typeof texts)[number];
    const [ours = [], floor = []] = race(
      [
        (index) => stringifyJson(conversion.convert(parseJson(job(index).text) as object, job(index).to, CLUSTER)),
        (index) => JSON.stringify(JSON.parse(job(index).text)),
      ],
      options,
    );
    results.push({
      measure: `${label}: parse, convert and print, over only parsing and printing`,
      figure: spread(ratios(ours, floor)),
    });
    rows.push([label, median(ours).toFixed(1), median(floor).toFixed(1)]);
  }
  return { results, details: table(["Objects", "Parse, convert and print, µs", "Parse and print, µs"], rows) };
}

/** What admitting an update costs beside converting its object. Each object has a field manager in either version. */
export async function admission(options: BenchOptions): Promise<Section> {
  const conversion = await conversionOf(ENTRY);
  const [results, rows]: [Section["results"], string[][]] = [[], []];
  const writes: Record<string, (old: Untyped) => Untyped> = {
    "an edit": (old) => ({ ...old, spec: { ...old.spec, verbosity: 9 } }),
    // The server has taken the claims of the other version's manager, which admission must give back.
    "a replacement that drops our annotations": (old) => {
      const bare = withoutPreserved(old);
      const managedFields = old.metadata.managedFields.slice(bare === old ? 0 : 1);
      return { ...bare, metadata: { ...bare.metadata, managedFields }, spec: { ...old.spec, verbosity: 9 } };
    },
  };
  for (const [label, change] of Object.entries(writes)) {
    progress(`admission: ${label}`);
    const jobs = upstreamInputs().map((input) => {
      const view = conversion.convert(asStored(input), otherVersion(input), CLUSTER);
      // Admission lets no manager claim our annotations.
      const [inOwnVersion] = asStored(withoutPreserved(view)).metadata.managedFields;
      const managedFields = [...view.metadata.managedFields, inOwnVersion];
      const oldObject = { ...view, metadata: { ...view.metadata, managedFields } };
      const write = { object: change(oldObject), oldObject };
      ok(conversion.admit(write).allowed);
      return { write: stringifyJson(write), object: stringifyJson(oldObject), to: input.apiVersion };
    });
    const job = (index: number) => jobs[index % jobs.length] as (typeof jobs)[number];
    const [admitting = [], converting = []] = race(
      [
        (index) => stringifyJson(conversion.admit(parseJson(job(index).write) as never)),
        (index) => stringifyJson(conversion.convert(parseJson(job(index).object) as object, job(index).to, CLUSTER)),
      ],
      options,
    );
    results.push({
      measure: `CPU time of admitting ${label}, over a conversion`,
      figure: spread(ratios(admitting, converting)),
    });
    rows.push([label, median(admitting).toFixed(1), median(converting).toFixed(1)]);
  }
  return { results, details: table(["The write", "Parse, admit and print, µs", "Parse, convert and print, µs"], rows) };
}

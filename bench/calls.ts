import { deepStrictEqual } from "node:assert";
import type { Untyped } from "../src/core/crd/crd.ts";
import { hasPreserved } from "../src/core/preserve/stored/annotations.ts";
import { makeCertificate } from "../test/support/tls.ts";
import { type Client, connect, repeat } from "./client.ts";
import {
  type BenchOptions,
  type Contestant,
  cpuMicroseconds,
  startFloor,
  startOurs,
  startPeer,
} from "./contestants.ts";
import { geometricMean, median, progress, ratios, rotated, type Section, spread, table } from "./report.ts";
import { essence, reviewOf, sample, upstreamInputs, withHiddenFields } from "./samples.ts";
import { FORMS } from "./stored.ts";

type Name = "ours" | "floor" | "peer";
type Each<T> = Record<Name, T>;

interface Case {
  readonly label: string;
  /** They are sent in turn. */
  readonly bodies: Each<readonly string[]>;
  /** Microseconds for one call, in each round. */
  readonly times: Each<number[]>;
}

/** The cases whose objects have one of the `FORMS`. */
interface Suite {
  readonly form: string;
  readonly samples: readonly Case[];
  readonly upstream: readonly Case[];
}

type Prepare = (object: Untyped) => Untyped;

function makeCase(label: string, ours: readonly string[], peer: readonly string[] = ours): Case {
  return { label, bodies: { ours, floor: ours, peer }, times: { ours: [], floor: [], peer: [] } };
}

/** Builds the cases, and checks on the way that both converters agree and that ours loses nothing. */
async function sampleCases(prepare: Prepare, ours: Client, peer: Client | undefined): Promise<Case[]> {
  const cases: Case[] = [];
  for (const size of ["small", "large"] as const) {
    const old = sample(size);
    const versions = { up: old, down: { ...(await ours.convert(reviewOf(old))), metadata: old.metadata } };
    const kb = `${(JSON.stringify(prepare(old)).length / 1000).toFixed(1)} KB`;
    for (const [direction, object] of Object.entries(versions)) {
      for (const hidden of [false, true]) {
        const input = prepare(hidden ? withHiddenFields(object) : object);
        const body = reviewOf(input);
        const [mine, theirs] = [await ours.convert(body), await peer?.convert(body)];
        if (theirs) deepStrictEqual(essence(mine), essence(theirs));
        deepStrictEqual(await ours.convert(reviewOf(mine)), input);
        deepStrictEqual(hasPreserved(mine), hidden);
        cases.push(makeCase(`${kb} ${direction}, ${hidden ? "hides two fields" : "nothing hidden"}`, [body]));
        // Each converter gets back what it wrote itself. The peer preserves nothing on its way up.
        const back = `${kb} ${direction === "up" ? "down" : "up"}, restores two fields`;
        if (hidden) cases.push(makeCase(back, [reviewOf(mine)], theirs && [reviewOf(theirs)]));
      }
    }
  }
  return cases;
}

/** One case for each direction of the objects with many moved fields, which are checked in the same way. */
async function upstreamCases(prepare: Prepare, ours: Client, peer: Client | undefined): Promise<Case[]> {
  const bodies = { up: [] as string[], down: [] as string[] };
  for (const input of upstreamInputs().map((object) => prepare(object))) {
    const body = reviewOf(input);
    const [mine, theirs] = [await ours.convert(body), await peer?.convert(body)];
    if (theirs) deepStrictEqual(essence(mine), essence(theirs));
    deepStrictEqual(await ours.convert(reviewOf(mine)), input);
    bodies[input.apiVersion.endsWith("/v1beta1") ? "up" : "down"].push(body);
  }
  return Object.entries(bodies).map(([direction, list]) => makeCase(`many moved fields, ${direction}`, list));
}

/** One contestant over another: the geometric mean over the cases in each round, and the medians of the extreme cases. */
function compare(cases: readonly Case[], over: Name, under: Name): string {
  const all = cases.map(({ times }) => ratios(times[over], times[under]));
  if (all.some((rounds) => rounds.length === 0)) return "not measured";
  const means = (all[0] ?? []).map((_, round) => geometricMean(all.map((rounds) => rounds[round] as number)));
  const [lowest, highest] = [Math.min, Math.max].map((pick) => pick(...all.map(median)).toFixed(2));
  return cases.length === 1 ? spread(means) : `${spread(means)}; cases from ${lowest} to ${highest}`;
}

function report(suites: readonly Suite[], clock: string): Section {
  const rows = suites.flatMap(({ form, samples, upstream }) =>
    [...samples, ...upstream].map((each) => [
      `${each.label}, ${form}`,
      ...[each.times.ours, each.times.peer, each.times.floor].map((times) =>
        times.length > 0 ? median(times).toFixed(0) : "not measured",
      ),
      compare([each], "peer", "ours"),
      compare([each], "ours", "floor"),
    ]),
  );
  const inEachForm = (measure: string, figure: (suite: Suite) => string): Section["results"] =>
    suites.map((suite) => ({ measure: `${clock} of a call, ${measure}, ${suite.form}`, figure: figure(suite) }));
  return {
    results: [
      ...inEachForm("peer over ours: real samples", ({ samples }) => compare(samples, "peer", "ours")),
      ...inEachForm("peer over ours: many moved fields", ({ upstream }) => compare(upstream, "peer", "ours")),
      ...inEachForm("ours over the floor: real samples", ({ samples }) => compare(samples, "ours", "floor")),
    ],
    details: table(["Case", "Ours, µs", "Peer, µs", "Floor, µs", "Peer over ours", "Ours over the floor"], rows),
  };
}

/** The cost of one call to each contestant. */
export async function calls(options: BenchOptions): Promise<Section> {
  // All speak the same protocol, so that none alone pays for TLS.
  const tls = options.peer?.url.startsWith("https:") ? makeCertificate() : undefined;
  const all = { peer: await startPeer(options), ours: await startOurs(tls), floor: await startFloor(tls) };
  const running = (Object.entries(all) as [Name, Contestant | undefined][]).flatMap(([name, server]) =>
    server ? [{ name, server, client: connect(server) }] : [],
  );
  const clientOf = (wanted: Name): Client | undefined => running.find(({ name }) => name === wanted)?.client;
  const hasCpu = running.every(({ server }) => cpuMicroseconds(server.pid) !== undefined);
  const now = ({ pid }: Contestant): number => (hasCpu ? (cpuMicroseconds(pid) as number) : performance.now() * 1000);
  try {
    const [ours, peer] = [clientOf("ours") as Client, clientOf("peer")];
    const suites: Suite[] = [];
    for (const [form, prepare] of Object.entries(FORMS)) {
      const samples = await sampleCases(prepare, ours, peer);
      suites.push({ form, samples, upstream: await upstreamCases(prepare, ours, peer) });
    }
    const cases = suites.flatMap(({ samples, upstream }) => [...samples, ...upstream]);
    const count = options.scaled(400);
    const rounds = Math.max(options.scaled(7), 2);
    // The rounds below zero let the compilers settle.
    for (let round = -2; round < rounds; round++) {
      progress(round < 0 ? "calls: warming up" : `calls: round ${round + 1} of ${rounds}`);
      for (const { bodies, times } of cases) {
        for (const { name, server, client } of rotated(running, round + 2)) {
          const before = now(server);
          await repeat(client, bodies[name], count);
          if (round >= 0) times[name].push((now(server) - before) / count);
        }
      }
    }
    return report(suites, hasCpu ? "CPU time" : "Round-trip time");
  } finally {
    for (const { client } of running) client.close();
    await Promise.all(running.map(({ server }) => server.stop()));
  }
}

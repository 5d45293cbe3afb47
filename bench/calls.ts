import { deepStrictEqual } from "node:assert";
import { makeCertificate } from "../test/support/tls.ts";
import { type Client, connect } from "./client.ts";
import {
  type BenchOptions,
  type Contestant,
  cpuMicroseconds,
  startFloor,
  startOurs,
  startPeer,
} from "./contestants.ts";
import { geometricMean, median, progress, ratios, rotated, type Section, spread, table } from "./report.ts";
import { asStored, essence, reviewOf, sample, withHiddenFields } from "./samples.ts";

type Name = "ours" | "floor" | "peer";
type Each<T> = Record<Name, T>;

interface Case {
  readonly label: string;
  readonly bodies: Each<string>;
  /** Microseconds for one call, in each round. */
  readonly times: Each<number[]>;
}

function makeCase(label: string, ours: string, peer: string = ours): Case {
  return { label, bodies: { ours, floor: ours, peer }, times: { ours: [], floor: [], peer: [] } };
}

/** Builds the cases, and checks on the way that both converters agree and that ours loses nothing. */
async function makeCases(ours: Client, peer: Client | undefined): Promise<Case[]> {
  const cases: Case[] = [];
  for (const size of ["small", "large"] as const) {
    const old = sample(size);
    const versions = { up: old, down: { ...(await ours.convert(reviewOf(old))), metadata: old.metadata } };
    const kb = `${(JSON.stringify(asStored(old)).length / 1000).toFixed(1)} KB`;
    for (const [direction, object] of Object.entries(versions)) {
      for (const hidden of [false, true]) {
        const input = asStored(hidden ? withHiddenFields(object) : object);
        const body = reviewOf(input);
        const [mine, theirs] = [await ours.convert(body), await peer?.convert(body)];
        if (theirs) deepStrictEqual(essence(mine), essence(theirs));
        deepStrictEqual(await ours.convert(reviewOf(mine)), input);
        deepStrictEqual(mine.metadata.annotations !== undefined, hidden);
        cases.push(makeCase(`${kb} ${direction}, ${hidden ? "hides two fields" : "nothing hidden"}`, body));
        // Each converter gets back what it wrote itself. The peer preserves nothing on its way up.
        const back = `${kb} ${direction === "up" ? "down" : "up"}, restores two fields`;
        if (hidden) cases.push(makeCase(back, reviewOf(mine), theirs && reviewOf(theirs)));
      }
    }
  }
  return cases;
}

async function repeat(client: Client, body: string, calls: number): Promise<void> {
  const first = await client.post(body);
  if (!first.includes('"status":"Success"')) throw new Error(`A call failed: ${first.slice(0, 500)}`);
  for (let call = 1; call < calls; call++) {
    if ((await client.post(body)) !== first) throw new Error("Equal reviews got different answers.");
  }
}

function report(cases: readonly Case[], clock: string, hasPeer: boolean): Section {
  const overPeer = cases.map(({ times }) => ratios(times.peer, times.ours));
  const overFloor = cases.map(({ times }) => ratios(times.ours, times.floor));
  const means = (all: number[][]): number[] =>
    (all[0] ?? []).map((_, round) => geometricMean(all.map((each) => each[round] as number)));
  const orNone = (figure: () => string): string => (hasPeer ? figure() : "not measured");
  const least = Math.min(...overPeer.map(median));
  const most = Math.max(...overFloor.map(median));
  const rows = cases.map(({ label, times }, index) => [
    label,
    median(times.ours).toFixed(0),
    orNone(() => median(times.peer).toFixed(0)),
    median(times.floor).toFixed(0),
    orNone(() => spread(overPeer[index] as number[])),
    spread(overFloor[index] as number[]),
  ]);
  return {
    results: [
      {
        measure: `${clock} for each call, peer over ours`,
        figure: orNone(() => `${spread(means(overPeer))}; lowest case ${least.toFixed(2)}`),
      },
      {
        measure: `${clock} for each call, ours over the floor`,
        figure: `${spread(means(overFloor))}; highest case ${most.toFixed(2)}`,
      },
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
    const cases = await makeCases(clientOf("ours") as Client, clientOf("peer"));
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
    return report(cases, hasCpu ? "CPU time" : "Round-trip time", all.peer !== undefined);
  } finally {
    for (const { client } of running) client.close();
    await Promise.all(running.map(({ server }) => server.stop()));
  }
}

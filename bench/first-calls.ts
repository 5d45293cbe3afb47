import { connect, repeat } from "./client.ts";
import { type BenchOptions, buildPeer, bundleOurs, type Contestant, cpuMicroseconds, start } from "./contestants.ts";
import { median, progress, ratios, rotated, type Section, spread, table } from "./report.ts";
import { reviewOf, upstreamInputs } from "./samples.ts";
import { asStored } from "./stored.ts";

// Go is compiled ahead of time. V8 interprets a new process's code at first, and compiles it while the calls come in.

/** The calls of the summary. */
const FIRST = 300;
/** The last call of each stretch that is measured. The later ones show where the lead changes. */
const STRETCHES = [1, 100, FIRST, 1000, 3000, 10_000];

/** Microseconds from the first call to the end of each stretch. */
interface Totals {
  readonly cpu: number[];
  readonly roundTrip: number[];
}

async function measure(server: Contestant, bodies: readonly string[], ends: readonly number[]): Promise<Totals> {
  const client = connect(server);
  const cpu = (): number => cpuMicroseconds(server.pid) ?? Number.NaN;
  const totals: Totals = { cpu: [], roundTrip: [] };
  const [cpuBefore, started] = [cpu(), performance.now()];
  try {
    for (const [index, end] of ends.entries()) {
      const done = ends[index - 1] ?? 0;
      await repeat(client, rotated(bodies, done), end - done);
      totals.roundTrip.push((performance.now() - started) * 1000);
      totals.cpu.push(cpu() - cpuBefore);
    }
    return totals;
  } finally {
    client.close();
    await server.stop();
  }
}

function report(ours: readonly Totals[], peer: readonly Totals[], ends: readonly number[]): Section {
  const upTo = (rounds: readonly Totals[], clock: keyof Totals, index: number): number[] =>
    rounds.map((totals) => totals[clock][index] as number);
  const inStretch = (rounds: readonly Totals[], clock: keyof Totals, index: number): number[] =>
    rounds.map(({ [clock]: total }) => (total[index] as number) - (total[index - 1] ?? 0));
  const shown = (values: number[], print: (values: number[]) => string): string =>
    values.includes(Number.NaN) ? "not measured" : print(values);

  const first = ends.indexOf(FIRST);
  const results = (["cpu", "roundTrip"] as const).map((clock) => ({
    measure: `${clock === "cpu" ? "CPU" : "Round-trip"} time of a new process's first ${FIRST} calls, peer over ours`,
    figure: shown(ratios(upTo(peer, clock, first), upTo(ours, clock, first)), spread),
  }));
  const rows = ends.map((end, index) => {
    const done = ends[index - 1] ?? 0;
    const perCall = (rounds: readonly Totals[], clock: keyof Totals): string =>
      shown(inStretch(rounds, clock, index), (times) => (median(times) / (end - done)).toFixed(0));
    const times = [perCall(ours, "cpu"), perCall(peer, "cpu"), perCall(ours, "roundTrip"), perCall(peer, "roundTrip")];
    return [end === 1 ? "1" : `${done + 1} to ${end}`, ...times];
  });
  const header = ["Calls", "Our CPU, µs", "The peer's CPU, µs", "Our round trip, µs", "The peer's round trip, µs"];
  return { results, details: table(header, rows) };
}

/** What a call costs in a process that has only just begun to listen, for cluster objects with many moved fields. */
export async function firstCalls(options: BenchOptions): Promise<Section> {
  const program = options.peer ? undefined : buildPeer();
  if (!program) {
    const figure = "not measured: it needs a peer that it can start";
    return { results: [{ measure: `A new process's first ${FIRST} calls, peer over ours`, figure }], details: "" };
  }
  const bundle = bundleOurs();
  const ours = { launch: () => start(process.execPath, [bundle]), rounds: [] as Totals[] };
  const peer = { launch: () => start(program, []), rounds: [] as Totals[] };
  const bodies = upstreamInputs().map((object) => reviewOf(asStored(object)));
  const ends = STRETCHES.filter((end) => end <= Math.max(options.scaled(Math.max(...STRETCHES)), FIRST));
  const count = Math.max(options.scaled(5), 2);
  // The round below zero warms up the client, whose own time is part of a round trip.
  for (let round = -1; round < count; round++) {
    progress(round < 0 ? "first: warming up" : `first: round ${round + 1} of ${count}`);
    for (const { launch, rounds } of rotated([ours, peer], round + 1)) {
      const totals = await measure(await launch(), bodies, ends);
      if (round >= 0) rounds.push(totals);
    }
  }
  return report(ours.rounds, peer.rounds, ends);
}

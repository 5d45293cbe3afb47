import { mkdirSync, readFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { CORPUS_DIR, hasCorpus } from "../test/support/corpus.ts";
import { cacheFill } from "./cache-fill.ts";
import { calls } from "./calls.ts";
import { coldStart } from "./cold-start.ts";
import { type BenchOptions, WORK } from "./contestants.ts";
import { admission, core } from "./core.ts";
import { edits } from "./edits.ts";
import { firstCalls } from "./first-calls.ts";
import { hostileObjects } from "./hostile.ts";
import { memory } from "./memory.ts";
import { provider } from "./provider.ts";
import { progress, type Result, type Section, table } from "./report.ts";
import { scaling } from "./scaling.ts";
import { startup } from "./startup.ts";

const SECTIONS: Record<string, { title: string; run(options: BenchOptions): Promise<Section> }> = {
  core: { title: "Converting alone", run: core },
  admission: { title: "Admission", run: admission },
  calls: { title: "One call", run: calls },
  first: { title: "The first calls of a process", run: firstCalls },
  fill: { title: "Cache fill", run: cacheFill },
  cold: { title: "Cold start", run: coldStart },
  scaling: { title: "Large objects", run: scaling },
  hostile: { title: "Hostile objects", run: hostileObjects },
  edits: { title: "Edits in lists", run: edits },
  memory: { title: "Memory", run: memory },
  provider: { title: "Many kinds", run: provider },
  startup: { title: "Starting a command", run: startup },
};

const USAGE = `Usage: npm run bench -- [SECTION...] [options]

Runs these sections, or all, and prints Markdown: ${Object.keys(SECTIONS).join(", ")}.

  --peer URL      the complete webhook URL of a running peer, instead of building bench/peer
  --peer-pid PID  its process, to compare CPU time instead of round-trip time
  --peer-ca FILE  its CA, if it speaks TLS
  --baseline DIR  a built checkout of another release, whose commands provider and startup time too
  --quick         a twentieth of the work: it tries the benchmark, and its figures mean little`;

function readArguments(): { names: string[]; options: BenchOptions } {
  const [text, flag] = [{ type: "string" }, { type: "boolean" }] as const;
  const { values, positionals } = parseArgs({
    options: { peer: text, "peer-pid": text, "peer-ca": text, baseline: text, quick: flag, help: flag },
    allowPositionals: true,
  });
  const unknown = positionals.find((name) => !Object.hasOwn(SECTIONS, name));
  if (unknown) throw new Error(`There is no section ${JSON.stringify(unknown)}.`);
  if (values.help) {
    console.log(USAGE);
    process.exit(0);
  }
  const { peer: url, "peer-pid": pid, "peer-ca": caFile } = values;
  const peer = url
    ? {
        url: new URL(url).href,
        pid: pid ? Number(pid) : undefined,
        ca: caFile && readFileSync(caFile, "utf8"),
        async stop() {},
      }
    : undefined;
  const scaled = (count: number): number => Math.ceil(values.quick ? count / 20 : count);
  return {
    names: positionals.length > 0 ? positionals : Object.keys(SECTIONS),
    options: { peer, scaled, baseline: values.baseline && resolve(values.baseline) },
  };
}

/** No figure fails the run. A section that breaks does, as on a wrong answer. */
async function main(names: readonly string[], options: BenchOptions): Promise<number> {
  mkdirSync(WORK, { recursive: true });
  const results: Result[] = [];
  const details: string[] = [];
  let status = 0;
  for (const [name, { title, run }] of Object.entries(SECTIONS).filter(([name]) => names.includes(name))) {
    const started = performance.now();
    try {
      if (!hasCorpus && name !== "scaling" && name !== "hostile")
        throw new Error(`There is no corpus at ${CORPUS_DIR}. Set CORPUS_DIR.`);
      const section = await run(options);
      results.push(...section.results);
      if (section.details) details.push(`### ${title}\n\n${section.details}`);
      progress(`${name}: done in ${((performance.now() - started) / 1000).toFixed(0)} s`);
    } catch (error) {
      progress(`${name} failed: ${(error as Error).message}`);
      status = 1;
    }
  }
  const rows = results.map(({ measure, figure }) => [measure, figure]);
  const machine = `Node ${process.versions.node} on ${process.platform}, ${availableParallelism()} cores of ${cpus()[0]?.model}.`;
  console.log([machine, table(["Measure", "Result"], rows), ...details].join("\n\n"));
  return status;
}

try {
  const { names, options } = readArguments();
  // Exiting also ends any server that a broken section left behind.
  process.exit(await main(names, options));
} catch (error) {
  console.error(`${(error as Error).message}\n\n${USAGE}`);
  process.exit(2);
}

import { deepStrictEqual } from "node:assert";
import { spawnSync } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { CORPUS_DIR, corpusFunction } from "../test/support/corpus.ts";
import { type BenchOptions, ROOT, WORK } from "./contestants.ts";
import { progress, ratios, rotated, type Section, spread, table } from "./report.ts";

/** The corpus's largest CRD. */
const ENTRY = "prometheus-alertmanagerconfig";
const MANIFEST = join(CORPUS_DIR, ENTRY, "samples/v1alpha1/alertmanagerconfig.yaml");

/** A built checkout, with its own copy of the function and its own cache. */
interface Release {
  readonly root: string;
  readonly folder: string;
  readonly cache: string;
}

interface Run {
  readonly ms: number;
  readonly cpuMs: number;
  readonly stdout: string;
}

/** The shell's `times` ends with the CPU time of its children, without that of esbuild, which Node does not wait for. */
function crdshift({ root, cache }: Release, ...args: string[]): Run {
  // Node reads all extra roots whenever it starts, which takes longer than `--help`.
  const env = { ...process.env, XDG_CACHE_HOME: cache, NODE_EXTRA_CA_CERTS: undefined };
  const command = [process.execPath, join(root, "bin/crdshift.js"), ...args];
  const started = performance.now();
  const { status, stdout, stderr } = spawnSync("bash", ["-c", '"$@" && times >&2', "bash", ...command], {
    env,
    encoding: "utf8",
  });
  const ms = performance.now() - started;
  if (status !== 0) throw new Error(`crdshift ${args[0]} in ${root} failed:\n${stderr.slice(-1000)}`);
  const userAndSystem = [...stderr.matchAll(/(\d+)m(\d+)[.,](\d{3})s/g)].slice(-2);
  const cpuMs = userAndSystem.reduce((sum, [, m, s, ms]) => sum + (Number(m) * 60 + Number(s)) * 1000 + Number(ms), 0);
  return { ms, cpuMs, stdout };
}

/** Each release generates the module itself, as its users would. */
function prepare(name: string, root: string): Release {
  const work = join(WORK, `startup-${name}`);
  const release = { root, folder: join(work, "function"), cache: join(work, "cache") };
  rmSync(work, { recursive: true, force: true });
  cpSync(corpusFunction(ENTRY), release.folder, { recursive: true });
  crdshift(release, "generate", join(release.folder, "crds"), "--out", release.folder);
  return release;
}

function convert(release: Release): Run {
  return crdshift(release, "convert", release.folder, MANIFEST, "--to", "v1beta1", "--no-preserve", "-o", "json");
}

function convertCold(release: Release): Run {
  rmSync(release.cache, { recursive: true, force: true });
  return convert(release);
}

/** In this order, since the cold run fills the cache for the warm one. */
const COMMANDS: readonly { name: string; run(release: Release): Run }[] = [
  { name: "`--help`", run: (release) => crdshift(release, "--help") },
  { name: "`convert`, cold cache", run: convertCold },
  { name: "`convert`, warm cache", run: convert },
];

/** How long a command takes from start to exit, beside the same command of the baseline. */
export async function startup({ scaled, baseline }: BenchOptions): Promise<Section> {
  const [ours, theirs] = [prepare("ours", ROOT), baseline ? prepare("baseline", baseline) : undefined];
  const releases = theirs ? [ours, theirs] : [ours];
  const answers = [convertCold(ours), ...releases.map(convert)].map(({ stdout }) => JSON.parse(stdout));
  for (const answer of answers.slice(1)) deepStrictEqual(answer, answers[0], "The conversions gave different objects.");

  const timings = COMMANDS.map((command) => ({ ...command, mine: [] as Run[], other: [] as Run[] }));
  const rounds = scaled(9);
  for (let round = 0; round < rounds; round++) {
    progress(`startup: round ${round + 1} of ${rounds}`);
    for (const { run, mine, other } of timings) {
      for (const release of rotated(releases, round)) (release === ours ? mine : other).push(run(release));
    }
  }

  const cells = ({ mine, other }: (typeof timings)[number], clock: "ms" | "cpuMs"): [string, string, string] => {
    const [own, base] = [mine, other].map((runs) => runs.map((run) => run[clock])) as [number[], number[]];
    return theirs ? [spread(own, 0), spread(base, 0), spread(ratios(base, own))] : [spread(own, 0), "", ""];
  };
  return {
    results: timings.map((timing) => {
      const [ms, , ratio] = cells(timing, "ms");
      return theirs
        ? { measure: `${timing.name}: the baseline's time over ours`, figure: ratio }
        : { measure: `${timing.name}: ms`, figure: ms };
    }),
    details: table(
      ["Command", "Time", "Ours, ms", "Baseline, ms", "Baseline over ours"],
      timings.flatMap((timing) => [
        [timing.name, "elapsed", ...cells(timing, "ms")],
        [timing.name, "CPU", ...cells(timing, "cpuMs")],
      ]),
    ),
  };
}

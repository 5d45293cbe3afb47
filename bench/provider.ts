import { deepStrictEqual } from "node:assert";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { concurrently } from "../src/compare/concurrently.ts";
import type { Untyped } from "../src/core/crd/crd.ts";
import { parseDocuments } from "../src/files/read.ts";
import { run } from "../test/support/cli.ts";
import { CRDS, startCluster } from "../test/support/cluster.ts";
import { CORPUS_DIR, corpusFunction } from "../test/support/corpus.ts";
import { makeCertificate } from "../test/support/tls.ts";
import { serveBundle } from "../test/support/webhook-process.ts";
import { type BenchOptions, ROOT, WORK } from "./contestants.ts";
import { progress, type Section, table } from "./report.ts";

const ENTRY = "upjet-gcp-function";

/** Seconds, by what was timed. */
type Times = Map<string, number>;

/** A built checkout, and its copy of the provider. */
interface Release {
  readonly name: string;
  readonly root: string;
  readonly folder: string;
  readonly times: Times;
}

/** The corpus's Upjet CRD as YAML, under a name that ends in the number. */
function renamedCrd(number: number): string {
  return readFileSync(join(CORPUS_DIR, ENTRY, "crd.yaml"), "utf8")
    .replace(/^( +(?:name|plural|singular): function)/gm, `$1${number}`)
    .replace(/^( +(?:kind|listKind): Function)/gm, `$1${number}`);
}

async function crdshift({ root }: Release, ...args: string[]): Promise<string> {
  const { status, stdout, stderr } = await run(process.execPath, [join(root, "bin/crdshift.js"), ...args]);
  if (status !== 0)
    throw new Error(`crdshift ${args[0]} in ${root} failed:\n${stdout.slice(-1000)}${stderr.slice(-1000)}`);
  return stdout;
}

async function timed<T>(times: Times, what: string, work: () => Promise<T>): Promise<T> {
  const started = performance.now();
  const result = await work();
  times.set(what, (performance.now() - started) / 1000);
  return result;
}

async function writeProvider(release: Release, numbers: readonly number[]): Promise<void> {
  const { folder } = release;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(join(folder, "crds"), { recursive: true });
  const rules = readFileSync(join(corpusFunction(ENTRY), "index.ts"), "utf8");
  for (const number of numbers) {
    writeFileSync(join(folder, `crds/${number}.yaml`), renamedCrd(number));
    writeFileSync(join(folder, `kind${number}.ts`), rules.replace(/function(?:Crd|(?=\.gen))/g, `function${number}`));
  }
  const imports = numbers.map((number) => `import kind${number} from "./kind${number}.ts";\n`).join("");
  writeFileSync(
    join(folder, "index.ts"),
    `${imports}export default [${numbers.map((number) => `...kind${number}`)}];\n`,
  );
  await timed(release.times, "`generate`", () => crdshift(release, "generate", join(folder, "crds"), "--out", folder));
}

/** Gives the number of objects that it tried. */
async function timeCheck(release: Release): Promise<number> {
  const report = await timed(release.times, "`check`", () => crdshift(release, "check", release.folder, "--json"));
  return JSON.parse(report).kinds.reduce((sum: number, { laws }: Untyped) => sum + laws.objects, 0);
}

const INSTALL = "`wire`, into an empty cluster";

async function timeCluster(release: Release): Promise<void> {
  const { folder, times } = release;
  await crdshift(release, "bundle", folder, "--target", "node", "--out", `${folder}-node`);
  const certificate = makeCertificate();
  const serve = () => serveBundle(join(`${folder}-node`, "index.mjs"), { certificate });
  const [first, second, cluster] = await Promise.all([serve(), serve(), startCluster()]);
  const inCluster = (what: string, command: string, ...flags: string[]): Promise<string> =>
    timed(times, what, () => crdshift(release, command, folder, "--kubeconfig", cluster.kubeconfig, ...flags));
  const wire = (what: string, url: string): Promise<string> =>
    inCluster(what, "wire", "--url", url, "--ca-file", certificate.caFile);
  try {
    await wire(INSTALL, first.url);
    await wire("`wire`, to another URL", second.url);
    await wire("`wire`, with nothing to change", second.url);
    await inCluster("`doctor`", "doctor");
  } finally {
    await Promise.all([first.stop(), second.stop(), cluster.stop()]);
    certificate.remove();
  }
}

/** The seconds that the API server itself needs: a client only posts CRDs that are parsed already, and waits until they are served. */
async function timeBareInstall(numbers: readonly number[]): Promise<number> {
  const crds = numbers.map((number) => parseDocuments(renamedCrd(number), ENTRY)[0]?.value as Untyped);
  const { group, versions } = (crds[0] as Untyped).spec;
  const cluster = await startCluster();
  const served = async (): Promise<number> => {
    const { resources = [] } = (await cluster.request("GET", `/apis/${group}/${versions[0].name}`)).body ?? {};
    return resources.filter(({ name }: Untyped) => !name.includes("/")).length;
  };
  try {
    const started = performance.now();
    await concurrently(crds, (crd) => cluster.ok("POST", CRDS, crd));
    while ((await served()) < crds.length) await sleep(250);
    return (performance.now() - started) / 1000;
  } finally {
    await cluster.stop();
  }
}

/** The commands on a provider with many large kinds. */
export async function provider({ scaled, baseline }: BenchOptions): Promise<Section> {
  const numbers = Array.from({ length: scaled(200) }, (_, index) => index + 1);
  const releaseAt = (name: string, root: string): Release => ({
    name,
    root,
    folder: join(WORK, `provider-${name}`),
    times: new Map(),
  });
  const [ours, theirs] = [releaseAt("ours", ROOT), baseline ? releaseAt("baseline", baseline) : undefined];
  const releases = theirs ? [ours, theirs] : [ours];
  const objects = new Set<number>();
  for (const release of releases) {
    progress(`provider: generate and check, ${release.name}`);
    await writeProvider(release, numbers);
    objects.add(await timeCheck(release));
  }
  deepStrictEqual(objects.size, 1, "The two checks tried different numbers of objects.");
  progress("provider: a bare install");
  const bare = await timeBareInstall(numbers);
  for (const release of releases) {
    progress(`provider: wire and doctor, ${release.name}`);
    await timeCluster(release);
  }

  const rows = [...ours.times].map(([what, seconds]) => {
    const other = theirs?.times.get(what);
    return [what, seconds.toFixed(0), ...(other ? [other.toFixed(0), (other / seconds).toFixed(2)] : ["", ""])];
  });
  const figure = ((ours.times.get(INSTALL) as number) / bare).toFixed(2);
  return {
    results: [{ measure: `${INSTALL}, over only posting its ${numbers.length} CRDs`, figure }],
    details: table(
      ["Command", "Ours, s", "Baseline, s", "Baseline over ours"],
      [...rows, ["only posting the CRDs", bare.toFixed(0), "", ""]],
    ),
  };
}

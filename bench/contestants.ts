import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { requireBanner } from "../src/function/compile.ts";
import { corpusFunction } from "../test/support/corpus.ts";
import { startDaemon, untilUp } from "../test/support/daemon.ts";
import type { Certificate } from "../test/support/tls.ts";
import { progress } from "./report.ts";

export const ROOT: string = fileURLToPath(new URL("..", import.meta.url));
export const WORK: string = join(ROOT, ".cache/bench");
export const ENTRY = "capi-kubeadmconfig";

export interface Contestant {
  /** The complete webhook URL. */
  readonly url: string;
  readonly ca?: string;
  /** Unknown for a peer that was given by its URL alone. */
  readonly pid?: number;
  stop(): Promise<void>;
}

export interface BenchOptions {
  /** A peer that already runs. */
  readonly peer?: Contestant;
  /** A built checkout of another release. */
  readonly baseline?: string;
  /** Scales the number of calls, rounds and objects. */
  scaled(count: number): number;
}

/** Runs a server on a free port of loopback, and resolves once it listens. */
export async function start(program: string, args: string[], tls?: Certificate): Promise<Contestant> {
  const files = { CRDSHIFT_TLS_CERT: tls?.certFile ?? "", CRDSHIFT_TLS_KEY: tls?.keyFile ?? "" };
  const daemon = startDaemon(program, args, { HOST: "127.0.0.1", PORT: "0", ...files });
  const [, port] = await untilUp(program, daemon, () => /"event":"listening".*"port":(\d+)\D/.exec(daemon.output()));
  const url = `${tls ? "https" : "http"}://127.0.0.1:${port}/convert`;
  return { url, ca: tls?.ca, pid: daemon.pid, stop: () => daemon.stop() };
}

/** Bundles a function as a user does, and gives the path of its `index.mjs`. */
export function bundle(path: string, target: "node" | "lambda", name: string): string {
  const out = join(WORK, `${name}-${target}`);
  const args = [join(ROOT, "bin/crdshift.js"), "bundle", path, "--target", target, "--out", out, "--skip-check"];
  execFileSync(process.execPath, args, { stdio: "pipe" });
  return join(out, "index.mjs");
}

export function bundleOurs(): string {
  return bundle(corpusFunction(ENTRY), "node", "kubeadm");
}

export function startOurs(tls?: Certificate): Promise<Contestant> {
  return start(process.execPath, [bundleOurs()], tls);
}

/** Bundles one of the benchmark's own programs, and gives its path. */
export async function bundleScript(name: string): Promise<string> {
  const outfile = join(WORK, `${name}.mjs`);
  const banner = { js: requireBanner("import.meta.url") };
  const options = { bundle: true, minify: true, format: "esm", platform: "node", banner } as const;
  await build({ entryPoints: [join(ROOT, `bench/${name}.ts`)], outfile, ...options });
  return outfile;
}

export async function startFloor(tls?: Certificate): Promise<Contestant> {
  return start(process.execPath, [await bundleScript("floor")], tls);
}

/** Builds `bench/peer`, and gives the program's path; undefined if there is no Go. */
export function buildPeer(): string | undefined {
  const program = join(WORK, "peer");
  progress("building the Go peer, which takes minutes the first time");
  try {
    execFileSync("go", ["build", "-buildvcs=false", "-o", program, "."], {
      cwd: join(ROOT, "bench/peer"),
      stdio: "pipe",
    });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    progress("Go is not installed, so the peer is left out. Install it, or give --peer URL");
    return undefined;
  }
  return program;
}

/** The given peer, or else the one in `bench/peer`; undefined if there is no Go to build it. */
export async function startPeer(options: BenchOptions, tls?: Certificate): Promise<Contestant | undefined> {
  if (options.peer) return options.peer;
  const program = buildPeer();
  return program ? start(program, [], tls) : undefined;
}

/** The CPU time of all threads of a process, in microseconds; undefined where Linux's counters are missing. */
export function cpuMicroseconds(pid: number | undefined): number | undefined {
  try {
    const threads = readdirSync(`/proc/${pid}/task`).map((id) => readFileSync(`/proc/${pid}/task/${id}/schedstat`));
    return threads.reduce((sum, line) => sum + Number.parseInt(String(line), 10), 0) / 1000 || undefined;
  } catch {
    return undefined;
  }
}

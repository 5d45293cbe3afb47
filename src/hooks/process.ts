import { spawn, spawnSync } from "node:child_process";
import { constants } from "node:os";
import { dirname } from "node:path";
import { ifProcessEnds } from "./cleanup.ts";
import type { HookOptions, HookSite } from "./types.ts";

/** What finds and configures interpreters. A list of credentials to leave out could never be complete. */
const PASSED =
  /^(PATH|HOME|USER|LANG|LANGUAGE|LC_\w+|TZ|LD_LIBRARY_PATH|NODE_PATH|PYTHON(PATH|HOME)|PYENV_(ROOT|VERSION)|VIRTUAL_ENV|GEM_(HOME|PATH)|PERL5LIB)$/;

/** The environment of a hook, apart from the paths of one run's files. */
export function hookEnvironment(site: HookSite, options: HookOptions): NodeJS.ProcessEnv {
  const named = (process.env.CRDSHIFT_HOOK_ENV ?? "").split(/[\s,]+/);
  return {
    PYTHONDONTWRITEBYTECODE: "1",
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED.test(name) || named.includes(name))),
    ...options.env,
    FRAMEWORK_DIR: site.frameworkDir,
    // bash expands BASH_ENV, so the folder goes in as a variable and stays text.
    ...(site.imagePaths && { BASH_ENV: "$FRAMEWORK_DIR/shell_paths.sh", CRDSHIFT_HOOKS_DIR: site.dir }),
  };
}

const TAIL_BYTES = 2000;
/** How long a hook's children may go on after it has exited, as a "tee" does. */
const GRACE_MS = 300;

// What Node calls a pipe is a socket, on which "echo >/dev/stderr" fails. So a shell puts real pipes in between, and
// reports the hook's exit status on descriptor 3. The hook's path is its $0, and so is never read as code.
const SHELL = "/bin/sh";
const RUN = '{ "$0" 3>&-; echo $? >&3; } 2>&1 | command -p cat';
const ASK = '{ { "$0" --config 3>&- 4>&-; echo $? >&3; } 2>&1 >&4 | command -p cat >&2; } 4>&1 | command -p cat';

export interface ProcessLimits {
  readonly timeoutMs: number;
  readonly maxOutputBytes: number;
}

export interface ProcessOutcome {
  /** The limit at which we ended it, if we did. */
  readonly stopped?: "time" | "output";
  /** How it failed, in words that follow the hook's name. */
  readonly failure?: string;
  /** The end of standard output and standard error together. */
  readonly tail: string;
}

/** Ends a hook and everything that it started. */
function killGroup(pid: number | undefined): void {
  try {
    if (pid) process.kill(-pid, "SIGKILL");
  } catch {
    // The group is empty already.
  }
}

/** The end of a hook's output, without what would act on a terminal. */
function tailOf(output: Buffer): string {
  const text = output.subarray(-TAIL_BYTES).toString().trim();
  // biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes start with one.
  return (output.length > TAIL_BYTES ? "..." : "") + text.replace(/\x1b\[[\d;]*m|[^\P{Cc}\n\t]/gu, "");
}

function failureOf(reported: string, startError: NodeJS.ErrnoException | undefined): string | undefined {
  if (startError) return `could not start (${startError.code}). It needs its folder and ${SHELL}`;
  if (reported === "") return "was killed";
  const status = Number(reported);
  const signal = Object.entries(constants.signals).find(([, number]) => number === status - 128)?.[0];
  const meaning = { 126: "is it executable?", 127: "is its interpreter or a tool not installed?" }[status] ?? signal;
  return status === 0 ? undefined : `failed with exit status ${status}${meaning ? ` (${meaning})` : ""}`;
}

/** Runs a hook with `--config`, and waits for it. */
export function askProcess(
  file: string,
  env: NodeJS.ProcessEnv,
  limits: ProcessLimits,
): ProcessOutcome & { stdout: string } {
  const options = {
    cwd: dirname(file),
    env,
    detached: true,
    timeout: limits.timeoutMs,
    maxBuffer: limits.maxOutputBytes,
  };
  const result = spawnSync(SHELL, ["-c", ASK, file], {
    ...options,
    killSignal: "SIGKILL",
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  killGroup(result.pid);
  const error = result.error as NodeJS.ErrnoException | undefined;
  const [, stdout, stderr, status] = [0, 1, 2, 3].map((descriptor) => String(result.output?.[descriptor] ?? ""));
  return {
    stopped: error?.code === "ETIMEDOUT" ? "time" : error?.code === "ENOBUFS" ? "output" : undefined,
    failure: failureOf(status as string, error),
    tail: tailOf(Buffer.from(`${stdout}${stderr}`)),
    stdout: stdout as string,
  };
}

/**
 * Runs a hook in its own folder and process group, without arguments. Nothing of that group outlives the promise.
 * `mustStop` is asked now and then, so that the hook cannot fill the disk.
 */
export function runProcess(
  file: string,
  env: NodeJS.ProcessEnv,
  limits: ProcessLimits,
  mustStop: () => boolean,
): Promise<ProcessOutcome> {
  return new Promise((resolve) => {
    const child = spawn(SHELL, ["-c", RUN, file], {
      cwd: dirname(file),
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore", "pipe"],
    });
    const kill = (): void => killGroup(child.pid);
    const forget = ifProcessEnds(kill);
    let stopped: ProcessOutcome["stopped"];
    let startError: Error | undefined;
    let output = Buffer.alloc(0);
    let bytes = 0;
    let status = "";

    const stop = (reason: ProcessOutcome["stopped"]): void => {
      stopped ??= reason;
      kill();
    };
    let timer = setTimeout(stop, limits.timeoutMs, "time");
    const watch = setInterval(() => mustStop() && kill(), 50);
    // There are no pipes if the process is out of descriptors.
    child.stdout?.on("data", (chunk: Buffer) => {
      output = Buffer.concat([output.subarray(-TAIL_BYTES), chunk]);
      bytes += chunk.length;
      if (bytes > limits.maxOutputBytes) stop("output");
    });
    child.stdio?.[3]?.on("data", (chunk: Buffer) => {
      status += chunk;
      clearTimeout(timer);
      timer = setTimeout(kill, GRACE_MS);
    });
    child.on("error", (error) => {
      startError = error;
    });
    child.on("exit", kill).on("close", () => {
      clearTimeout(timer);
      clearInterval(watch);
      forget();
      resolve({ stopped, failure: failureOf(status, startError), tail: tailOf(output) });
    });
  });
}

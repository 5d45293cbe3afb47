import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stringifyJson } from "../core/json/text.ts";
import type { JsonObject } from "../core/json/value.ts";
import type { ExternalCall } from "../core/rules/links.ts";
import { ifProcessEnds } from "./cleanup.ts";
import { runProcess } from "./process.ts";
import { convertedObjects, failedMessageOf, hookFailure, parseResponse } from "./response.ts";
import type { HookFolder, HookHop } from "./types.ts";

const MIB = 1024 * 1024;
/** Hooks may write to all of these; only the first is read. */
const ANSWER_FILES = [
  "CONVERSION_RESPONSE_PATH",
  "METRICS_PATH",
  "KUBERNETES_PATCH_PATH",
  "VALIDATING_RESPONSE_PATH",
  "ADMISSION_RESPONSE_PATH",
] as const;

export interface HookRun {
  readonly folder: HookFolder;
  readonly hop: HookHop;
  readonly env: NodeJS.ProcessEnv;
  readonly objects: readonly JsonObject[];
  readonly call: ExternalCall;
  /** The apiVersion that the objects must have afterwards. */
  readonly apiVersion: string;
  /** The time that is left of the review's. */
  readonly timeoutMs: number;
}

function bindingContext({ folder, hop, objects, call }: HookRun): string {
  const snapshots = hop.snapshots.map(({ name, id }) => [name, folder.snapshot(id)]);
  return stringifyJson({
    binding: hop.binding,
    type: "Conversion",
    fromVersion: hop.fromVersion,
    toVersion: hop.toVersion,
    review: {
      apiVersion: "apiextensions.k8s.io/v1",
      kind: "ConversionReview",
      request: { uid: call.request.uid ?? randomUUID(), desiredAPIVersion: call.desiredAPIVersion, objects },
    },
    snapshots: snapshots.length > 0 ? Object.fromEntries(snapshots) : undefined,
  });
}

/** The size of a regular file; 0 for anything else, which reading could block on. */
function sizeOf(file: string): number {
  try {
    const stats = statSync(file);
    return stats.isFile() ? stats.size : 0;
  } catch {
    return 0;
  }
}

async function runIn(scratch: string, run: HookRun): Promise<JsonObject[]> {
  const { hop, objects } = run;
  const context = bindingContext(run);
  const contextFile = join(scratch, "binding-context.json");
  const answerFile = (variable: string): string => join(scratch, variable.toLowerCase());
  const responseFile = answerFile(ANSWER_FILES[0]);
  const files = [
    [contextFile, `[${context}]`],
    [`${contextFile}.only`, context],
    ...ANSWER_FILES.map((variable) => [answerFile(variable), ""] as const),
  ] as const;
  await Promise.all(files.map(([file, text]) => writeFile(file, text, { mode: 0o600 })));

  // Both limits grow with the input: a hook may print it, or indent its answer.
  const inputMib = Math.floor(context.length / MIB);
  const [outputMib, responseMib] = [4 + 4 * inputMib, 16 + 4 * inputMib];
  const wroteTooMuch = (): boolean => sizeOf(responseFile) > responseMib * MIB;
  const env = {
    ...run.env,
    ...Object.fromEntries(ANSWER_FILES.map((variable) => [variable, answerFile(variable)])),
    BINDING_CONTEXT_PATH: contextFile,
    CRDSHIFT_BINDING: hop.binding,
    CRDSHIFT_FROM_VERSION: hop.fromVersion,
    CRDSHIFT_TO_VERSION: hop.toVersion,
    TMPDIR: scratch,
  };
  const limits = { timeoutMs: run.timeoutMs, maxOutputBytes: outputMib * MIB };
  const outcome = await runProcess(join(run.folder.dir, hop.hook), env, limits, wroteTooMuch);

  const fail = (reason: string, detail: string = outcome.tail): Error => hookFailure(hop, objects, reason, detail);
  if (outcome.stopped === "time") throw fail("timed out: it was stopped at the deadline that a review's hooks share");
  if (outcome.stopped === "output") throw fail(`printed too much output: the limit is ${outputMib} MiB`, "");
  if (wroteTooMuch()) throw fail(`wrote too much output: its response is larger than the limit of ${responseMib} MiB`);
  const text = sizeOf(responseFile) > 0 ? (await readFile(responseFile, "utf8")).trim() : "";
  const response = parseResponse(text);
  const message = failedMessageOf(response);
  if (message) throw fail("failed", message);
  if (outcome.failure) throw fail(outcome.failure);
  if (text === "") throw fail("left its response empty. It must write JSON to $CONVERSION_RESPONSE_PATH");
  if (response === undefined) throw fail("wrote invalid JSON to $CONVERSION_RESPONSE_PATH");
  return convertedObjects(hop, objects, response, run.apiVersion);
}

/** One run of one hook, by shell-operator's protocol. Objects travel in files of a private folder, which is then removed. */
export async function runHook(run: HookRun): Promise<JsonObject[]> {
  let scratch: string | undefined;
  const forget = ifProcessEnds(() => scratch && rmSync(scratch, { recursive: true, force: true }));
  try {
    scratch = mkdtempSync(join(tmpdir(), "crdshift-hook-"));
    return await runIn(scratch, run);
  } catch (error) {
    const { syscall, code } = error as NodeJS.ErrnoException;
    if (syscall === undefined) throw error;
    const remedy = syscall.startsWith("spawn") ? "" : `. It needs its files, and room to write in ${tmpdir()}`;
    throw hookFailure(run.hop, run.objects, `could not be run (${syscall}: ${code})${remedy}`);
  } finally {
    if (scratch) await rm(scratch, { recursive: true, force: true, maxRetries: 3 }).finally(forget);
    else forget();
  }
}

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { stringifyJson } from "../core/json/text.ts";
import type { LoadedFunction } from "../function/load.ts";
import { shown } from "../function/locate.ts";
import { ownModule } from "../function/package.ts";
import { releaseOf } from "../function/release.ts";
import { listFolder } from "../hooks/listing.ts";
import { ACCEPTED_FILE } from "./accepted.ts";
import type { RunOptions } from "./check.ts";
import type { Report } from "./report.ts";

const SHOWN_ERRORS = 3;
const LINE_LENGTH = 240;

export interface GateOptions extends Pick<RunOptions, "crds" | "someKinds" | "onProgress"> {
  /** How the caller ships without the check, such as `pass --skip-check`. */
  readonly wayAround: string;
}

/** A hash of all that a verdict depends on: the bundle, the full CRDs, the examples, accepted.yaml and the check itself. */
async function fingerprint(loaded: LoadedFunction): Promise<string> {
  const hash = createHash("sha256").update(await releaseOf(loaded));
  for (const manifest of loaded.manifests()) hash.update(stringifyJson(manifest));
  const ownFolders = ["check/check", "objects/arbitrary"].map((name) => dirname(ownModule(`src/${name}`)));
  const files = [...ownFolders, join(loaded.folder, "examples")]
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => listFolder(folder, () => false).map(({ path }) => [folder, path] as const));
  for (const [folder, path] of [...files, [loaded.folder, ACCEPTED_FILE] as const]) {
    if (existsSync(join(folder, path))) hash.update(`\0${path}\0`).update(readFileSync(join(folder, path)));
  }
  return hash.digest("hex");
}

function refusal({ errors, accepted }: Report, folder: string, wayAround: string): Error {
  const lines = errors.slice(0, SHOWN_ERRORS).map(({ kind, code, message }) => {
    const line = [kind, code, message.split("\n")[0]?.replace(/:$/, ".")].filter(Boolean).join(": ");
    return line.length > LINE_LENGTH ? `${line.slice(0, LINE_LENGTH)}...` : line;
  });
  if (errors.length > SHOWN_ERRORS) lines.push(`and ${errors.length - SHOWN_ERRORS} more`);
  if (errors.length === 0) lines.push(`It differs from ${accepted?.file}.`);
  return new Error(
    `${folder} fails its check:\n${lines.map((line) => `  ${line}\n`).join("")}` +
      `"crdshift check" gives the details. To ship it all the same, ${wayAround}.`,
  );
}

/** A pass is remembered as an empty file of this name in the user's cache folder. */
async function markOf(loaded: LoadedFunction): Promise<string> {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "crdshift", "passed", await fingerprint(loaded));
}

/** Spares the next command the check of a function that has just passed it. */
export async function rememberPass(loaded: LoadedFunction): Promise<void> {
  try {
    const mark = await markOf(loaded);
    mkdirSync(dirname(mark), { recursive: true });
    writeFileSync(mark, "");
  } catch {
    // With a read-only home, the next command checks again.
  }
}

/** Throws unless the function passes `check`, or has passed it as it is now. */
export async function requirePassing(loaded: LoadedFunction, { wayAround, ...options }: GateOptions): Promise<void> {
  if (existsSync(await markOf(loaded))) return;
  const report = await (await import("./check.ts")).runCheck(loaded, options);
  if (!report.ok) throw refusal(report, shown(loaded.folder), wayAround);
  await rememberPass(loaded);
}

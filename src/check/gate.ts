import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { stringifyJson } from "../core/json/text.ts";
import { Cache, ownCodeHash } from "../function/cache.ts";
import type { LoadedFunction } from "../function/load.ts";
import { shown } from "../function/locate.ts";
import { releaseOf } from "../function/release.ts";
import { listFolder } from "../hooks/listing.ts";
import { ACCEPTED_FILE } from "./accepted.ts";
import type { RunOptions } from "./check.ts";
import type { Report } from "./report.ts";

const SHOWN_ERRORS = 3;
const LINE_LENGTH = 240;

/** An empty entry for the fingerprint of each function that has passed. */
const passes = new Cache("passed");

export interface GateOptions extends Pick<RunOptions, "crds" | "someKinds" | "onProgress"> {
  /** How the caller ships without the check, such as `pass --skip-check`. */
  readonly wayAround: string;
}

/** A hash of all that a verdict depends on: the bundle, the full CRDs, the examples, accepted.yaml and the check itself. */
async function fingerprint(loaded: LoadedFunction): Promise<string> {
  const hash = createHash("sha256")
    .update(await releaseOf(loaded))
    .update(ownCodeHash(["check", "objects"]));
  for (const manifest of loaded.manifests()) hash.update(stringifyJson(manifest));
  const examples = join(loaded.folder, "examples");
  const listed = existsSync(examples) ? listFolder(examples, () => false) : [];
  for (const path of [...listed.map((file) => `examples/${file.path}`), ACCEPTED_FILE]) {
    const file = join(loaded.folder, path);
    if (existsSync(file)) hash.update(`\0${path}\0`).update(readFileSync(file));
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

/** Spares the next command the check of a function that has just passed it. */
export async function rememberPass(loaded: LoadedFunction): Promise<void> {
  try {
    passes.write(await fingerprint(loaded), new Uint8Array());
  } catch {
    // A function can pass although its bundle cannot be built. The command that ships it reports that.
  }
}

/** Throws unless the function passes `check`, or has passed it as it is now. */
export async function requirePassing(loaded: LoadedFunction, { wayAround, ...options }: GateOptions): Promise<void> {
  if (passes.read(await fingerprint(loaded))) return;
  const report = await (await import("./check.ts")).runCheck(loaded, options);
  if (!report.ok) throw refusal(report, shown(loaded.folder), wayAround);
  await rememberPass(loaded);
}

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Conversion } from "../../core/convert/types.ts";
import { withClaims } from "../../core/crd/crd.ts";
import { lazy } from "../../core/lazy.ts";
import { suggestion } from "../../core/nearest.ts";
import type { CrdFile } from "../../files/crds.ts";
import type { LoadedFunction, LoadOptions } from "../../function/load.ts";
import { UsageError } from "../command.ts";
import { say } from "../output.ts";
import { startProgress } from "../progress.ts";

/** The flags of every command that takes a FUNCTION. */
export const functionFlags = {
  crds: { value: "PATH", multiple: true, help: "a file or folder with the full CRDs (default: FUNCTION/crds)" },
  kind: { value: "KIND", multiple: true, help: "only this kind, such as Widget or widgets.example.com; repeats" },
} as const;

/** The spellings of a kind that kubectl takes too, in lower case. */
function spellings({ kind, group, crd }: Conversion): string[] {
  return [kind, `${kind}.${group}`, crd.name, crd.name.slice(0, -group.length - 1)].map((name) => name.toLowerCase());
}

function selectKinds(conversions: Conversion[], kinds: readonly string[]): Conversion[] {
  const names = (kind: string, conversion: Conversion): boolean => spellings(conversion).includes(kind.toLowerCase());
  const unknown = kinds.find((kind) => !conversions.some((conversion) => names(kind, conversion)));
  if (unknown !== undefined) {
    const known = conversions.map(({ kind, crd }) => (unknown.includes(".") ? crd.name : kind));
    const others = known.length > 10 ? "" : `, only ${known.join(", ")}`;
    throw new UsageError(`--kind ${unknown}: the function has no such kind${others}.${suggestion(unknown, known)}`);
  }
  const named = conversions.filter((conversion) => kinds.length === 0 || kinds.some((kind) => names(kind, conversion)));
  // A composite and its claim go together, since one XRD defines both.
  return withClaims(conversions.filter((one) => named.includes(one) || (one.claim && named.includes(one.claim))));
}

/** What messages call the kinds that a command works on, given its `--kind` flags. */
export function chosenKinds(kinds: readonly string[]): string {
  return kinds.length > 0 ? "the kinds that --kind names" : "the function's kinds";
}

/** Loads a function, with only the kinds that `--kind` names, and prints its warnings. */
export async function openFunction(
  path: string,
  { crds, kind = [] }: { readonly crds?: readonly string[]; readonly kind?: readonly string[] },
  options: Pick<LoadOptions, "requireCrds"> = {},
): Promise<LoadedFunction> {
  const { PACKED_FILE } = await import("../../function/names.ts");
  const load = existsSync(join(path, PACKED_FILE))
    ? (await import("../../function/packed.ts")).loadPacked
    : (await import("../../function/load.ts")).loadFunction;
  const { update, clear } = startProgress();
  const select = (all: Conversion[]): Conversion[] => selectKinds(all, kind);
  const loaded = await load(path, { ...options, crds, select, onProgress: update }).finally(clear);
  for (const warning of loaded.warnings) say(`warning: ${warning}`);
  return loaded;
}

export const skipCheckFlag = { "skip-check": { help: 'go on although the function fails "crdshift check"' } } as const;

/** Refuses to ship a function that fails its check. */
export async function requireChecked(
  loaded: LoadedFunction,
  flags: { readonly "skip-check": boolean; readonly crds: readonly string[]; readonly kind?: readonly string[] },
): Promise<void> {
  if (flags["skip-check"] || loaded.release) return;
  const { requirePassing } = await import("../../check/gate.ts");
  const { update, clear } = startProgress();
  const options = { crds: flags.crds, someKinds: Boolean(flags.kind?.length), onProgress: update };
  await requirePassing(loaded, { ...options, wayAround: "pass --skip-check" }).finally(clear);
}

/** Gives the `release` that a bundle of the function would have, and builds it only when first asked. */
export function localRelease(loaded: LoadedFunction): () => Promise<string> {
  return lazy(async () => loaded.release ?? (await import("../../function/release.ts")).releaseOf(loaded));
}

/** Refuses a `--to` that none of the kinds has. */
export function requireVersion(conversions: readonly Conversion[], to: string): void {
  const known = conversions.flatMap(({ group, versions }) =>
    versions.map((version) => (to.includes("/") ? `${group}/${version}` : version)),
  );
  if (known.includes(to)) return;
  const listed = [...new Set(known)].join(", ");
  throw new UsageError(`--to ${to}: the function has no such version, only ${listed}.${suggestion(to, known)}`);
}

/** Every CRD in the files and folders that a command was given. It throws if there is none. */
export async function openCrds(paths: readonly string[]): Promise<CrdFile[]> {
  const { crdSources } = await import("../../files/crds.ts");
  const { parsedAhead } = await import("../../function/parse-ahead.ts");
  const { update, clear } = startProgress();
  try {
    const crds = (
      await parsedAhead(
        crdSources(paths, (message) => say(`warning: ${message}`)),
        update,
      )
    ).flatMap((source, index, { length }) => {
      update(`reading CRDs: ${index} of ${length}`);
      return source.crds();
    });
    if (crds.length > 0) return crds;
  } finally {
    clear();
  }
  throw new Error(`There is no CustomResourceDefinition in ${paths.join(", ")}.`);
}

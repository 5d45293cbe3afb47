import type { Conversion } from "../../core/convert/types.ts";
import { withClaims } from "../../core/crd/crd.ts";
import { lazy } from "../../core/lazy.ts";
import { suggestion } from "../../core/nearest.ts";
import type { LoadedFunction, LoadOptions } from "../../function/load.ts";
import { UsageError } from "../command.ts";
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

/** What a function's code prints is no result of the command, so it goes to standard error meanwhile. */
export async function withoutOutput<T>(run: () => Promise<T>): Promise<T> {
  const { write } = process.stdout;
  process.stdout.write = process.stderr.write.bind(process.stderr);
  try {
    return await run();
  } finally {
    process.stdout.write = write;
  }
}

/** Loads a function, with only the kinds that `--kind` names, and prints its warnings. */
export async function openFunction(
  path: string,
  { crds, kind = [] }: { readonly crds?: readonly string[]; readonly kind?: readonly string[] },
  options: Pick<LoadOptions, "requireCrds"> = {},
): Promise<LoadedFunction> {
  const { loadFunction } = await import("../../function/load.ts");
  const { update, clear } = startProgress();
  const loaded = await withoutOutput(() =>
    loadFunction(path, { ...options, crds, select: (all) => selectKinds(all, kind), onProgress: update }),
  ).finally(clear);
  for (const warning of loaded.warnings) console.error(`warning: ${warning}`);
  return loaded;
}

/** Gives the `release` that a bundle of the function would have, and builds it only when first asked. */
export function localRelease(loaded: LoadedFunction): () => Promise<string> {
  return lazy(async () => (await import("../../function/release.ts")).releaseOf(loaded));
}

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Conversion } from "../core/convert/types.ts";
import { withClaims } from "../core/crd/crd.ts";
import { DefinitionError, hasTag, isDefinitionError } from "../core/errors.ts";
import type { Compiled, FunctionSource } from "./compile.ts";
import { shown } from "./locate.ts";
import { authorsLine } from "./source-map.ts";

const EXPECTED = "Write: export default [conversion(crd, [link(...)])];";

function describeValue(value: unknown): string {
  if (hasTag(value, "link") || hasTag(value, "external-link")) return "a link";
  if (hasTag(value, "crd")) return "a CRD";
  if (value === null || value === undefined) return String(value);
  if (value instanceof Promise) return "a promise";
  return typeof value === "object" ? "an object" : `a ${typeof value}`;
}

/** A lone conversion and nested lists are taken too. */
function conversionsOf(exported: unknown, where: string): Conversion[] {
  if (exported === undefined) throw new DefinitionError(`${where} has no default export. ${EXPECTED}`);
  const values = [exported].flat(Number.POSITIVE_INFINITY);
  if (values.length === 0) throw new DefinitionError(`${where}: the default export lists no conversion. ${EXPECTED}`);
  const kinds = new Set<string>();
  for (const value of values) {
    if (!hasTag(value, "conversion")) {
      const found = `${Array.isArray(exported) ? "holds" : "is"} ${describeValue(value)}`;
      throw new DefinitionError(
        `${where}: the default export must be a list of conversions, but ${found}. ${EXPECTED}`,
      );
    }
    const kind = `${(value as Conversion).kind}.${(value as Conversion).group}`;
    if (kinds.has(kind)) {
      throw new DefinitionError(`${where}: ${kind} has two conversions. Put all of its links into one.`);
    }
    kinds.add(kind);
  }
  return withClaims(values as Conversion[]);
}

/** Runs a compiled function, whose entry exports the function's module as `index`, and gives its conversions. */
export async function evaluate(compiled: Compiled, source: FunctionSource): Promise<Conversion[]> {
  const where = shown(source.index ?? source.folder);
  const scratch = mkdtempSync(join(tmpdir(), "crdshift-load-"));
  const file = join(scratch, "function.mjs");
  let exported: unknown;
  try {
    writeFileSync(file, compiled.code);
    exported = (await import(pathToFileURL(file).href)).index.default;
  } catch (cause) {
    const { message, stack = "" } = cause instanceof Error ? cause : { message: String(cause) };
    const place = authorsLine(stack, basename(scratch), compiled.map, source.folder) ?? where;
    if (isDefinitionError(cause)) throw new DefinitionError(`${place}: ${message}`);
    throw new Error(`${place}: the function failed while loading: ${message}`, { cause });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  return conversionsOf(exported, where);
}

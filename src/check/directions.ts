import { namedByCode } from "../objects/route.ts";
import { type Comparison, compareVersions, type SchemaField } from "./compare.ts";
import { fieldsReadByCode } from "./probe.ts";
import type { Subject } from "./subjects.ts";

/** A comparison, with what an author's code does beyond the rules. */
export interface Direction extends Comparison {
  /** The fields that only seem hidden: a custom function or a hook reads them, if only under some condition. */
  readonly byCode: readonly SchemaField[];
  /** The hidden fields that no generated object showed to be converted, and that therefore end up in annotations. */
  readonly preserved: readonly SchemaField[];
}

async function direction({ conversion, manifest }: Subject, from: string, to: string): Promise<Direction> {
  const comparison = compareVersions(conversion, manifest, from, to);
  const read = await fieldsReadByCode(comparison);
  const isNamed = namedByCode(conversion, from, to);
  return {
    ...comparison,
    byCode: comparison.hidden.filter((field) => read.includes(field) || isNamed(field.path)),
    preserved: comparison.hidden.filter((field) => !read.includes(field)),
  };
}

/** The way from one version to another, and the way back unless a hook lacks it. */
export async function directionsBetween(subject: Subject, from: string, to: string): Promise<Direction[]> {
  const forward = await direction(subject, from, to);
  const { conversion } = subject;
  const returns = conversion.route(to, from)?.length === conversion.route(from, to)?.length;
  return returns ? [forward, await direction(subject, to, from)] : [forward];
}

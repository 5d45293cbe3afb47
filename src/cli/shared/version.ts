import type { Conversion } from "../../core/convert/types.ts";
import { suggestion } from "../../core/nearest.ts";
import { UsageError } from "../command.ts";

/** Refuses a `--to` that none of the kinds has. */
export function requireVersion(conversions: readonly Conversion[], to: string): void {
  const known = conversions.flatMap(({ group, versions }) =>
    versions.map((version) => (to.includes("/") ? `${group}/${version}` : version)),
  );
  if (known.includes(to)) return;
  const listed = [...new Set(known)].join(", ");
  throw new UsageError(`--to ${to}: the function has no such version, only ${listed}.${suggestion(to, known)}`);
}

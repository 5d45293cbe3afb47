import { isDeepStrictEqual } from "node:util";
import type { Conversion } from "../core/convert/types.ts";
import type { KindResult } from "./kind.ts";
import type { Finding } from "./report.ts";

function lessRepeats({ report, findings }: KindResult, composite: KindResult): KindResult {
  const repeats = (own: Finding): boolean =>
    composite.findings.some((other) => isDeepStrictEqual({ ...own, kind: other.kind }, other));
  const links = report?.links.filter((own) => !composite.report?.links.some((other) => isDeepStrictEqual(own, other)));
  return {
    report: report && links && { ...report, links },
    findings: findings.filter((own) => !repeats(own)),
  };
}

/** One set of rules serves a composite and its claim, so the claim reports only what the composite does not. */
export function withoutRepeatsInClaims(conversions: readonly Conversion[], results: KindResult[]): KindResult[] {
  return results.map((result, index) => {
    const composite = results[conversions.findIndex(({ claim }) => claim === conversions[index])];
    return composite ? lessRepeats(result, composite) : result;
  });
}

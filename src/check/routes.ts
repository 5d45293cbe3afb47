import type { Conversion } from "../core/convert/types.ts";
import { isReversible, linkBetween } from "../objects/route.ts";
import { type Finding, finding } from "./report.ts";

/** Hook bindings may form any directed graph. This says where there is no way back, or another one. */
export function routeFindings(conversion: Conversion): Finding[] {
  const { kind, versions } = conversion;
  return versions.flatMap((first, index) =>
    versions.slice(index + 1).flatMap((second) => {
      const [from, to] = conversion.route(first, second) ? [first, second] : [second, first];
      const [forward, back] = [conversion.route(from, to), conversion.route(to, from)];
      if (forward === undefined) {
        const message = `nothing converts between ${first} and ${second}: both directions are missing`;
        return finding("one-way", { kind, from: first, to: second, message });
      }
      if (back === undefined) {
        const step = linkBetween(conversion, from, to) ? "" : ` by way of ${forward.slice(1, -1).join(", ")}`;
        const message = `${from} -> ${to}${step} is one-way: the direction ${to} -> ${from} is missing, and nothing is preserved`;
        return finding("one-way", { kind, from, to, message });
      }
      if (isReversible(conversion, from, to)) return [];
      const ways = `the way there is ${forward.join(" -> ")}, but the way back differs: ${back.join(" -> ")}`;
      return finding("way-back-differs", {
        kind,
        from,
        to,
        message: `${ways}. Nothing is preserved on such a round trip`,
      });
    }),
  );
}

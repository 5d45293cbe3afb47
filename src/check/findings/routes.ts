import { isReversible, linkBetween } from "../../core/convert/routes.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { shapeAt } from "../../core/crd/openapi.ts";
import { typesOverlap } from "../../core/crd/schema.ts";
import { formatPath, type Path, startsWith } from "../../core/json/path.ts";
import { versionShape } from "../../objects/shape.ts";
import type { SchemaField } from "../compare.ts";
import type { CheckedDirection } from "../directions.ts";
import { type Finding, type FindingCode, finding } from "../report.ts";

/** Hook bindings may form any directed graph. This says where there is no way back, or only by other versions. */
export function routeFindings(conversion: Conversion): Finding[] {
  const { versions } = conversion;
  return versions.flatMap((first, index) =>
    versions.slice(index + 1).flatMap((second) => {
      const [from, to] =
        conversion.route(second, first) && !conversion.route(first, second) ? [second, first] : [first, second];
      const [forward, back] = [conversion.route(from, to), conversion.route(to, from)];
      const found = (code: FindingCode, message: string): Finding => finding(code, { from, to, message });
      if (!forward) return found("one-way", `nothing converts between ${from} and ${to}: both directions are missing`);
      if (!back) {
        const step = linkBetween(conversion, from, to) ? "" : ` by way of ${forward.slice(1, -1).join(", ")}`;
        const missing = `the direction ${to} -> ${from} is missing, and nothing is preserved`;
        return found("one-way", `${from} -> ${to}${step} is one-way: ${missing}`);
      }
      if (isReversible(conversion, from, to)) return [];
      const ways = `the way there is ${forward.join(" -> ")}, but the way back differs: ${back.join(" -> ")}`;
      return found("way-back-differs", `${ways}. Nothing is preserved on such a round trip`);
    }),
  );
}

/** Where a hidden field would be in the version `further`, judging by where its nearest visible parent goes. */
function expectedPath({ conversion, from }: CheckedDirection, path: Path, further: string): Path {
  for (let depth = path.length - 1; depth > 0; depth--) {
    const parent = conversion.translate(from, further, path.slice(0, depth)).find(({ exact }) => exact);
    if (parent) return [...parent.path, ...path.slice(depth)];
  }
  return path;
}

function reallyHidden({ hidden, byCode }: CheckedDirection): SchemaField[] {
  return hidden.filter((field) => !byCode.includes(field));
}

/**
 * The fields that two versions have and a version between them lacks. Each end's value is preserved, but neither end
 * ever sees the other's. `directions` are those of all links.
 */
export function skippedFieldFindings(directions: readonly CheckedDirection[]): Finding[] {
  return directions.flatMap((first, index) =>
    directions.slice(index + 1).flatMap((last) => {
      const { conversion, manifest, from } = first;
      const route = conversion.route(from, last.from) ?? [];
      if (route.length < 3 || route[1] !== first.to || route.at(-2) !== last.to) return [];
      const hiddenThere = reallyHidden(last);
      return reallyHidden(first).flatMap(({ path, shape }) => {
        const expected = expectedPath(first, path, last.from);
        const targetShape = shapeAt(versionShape(manifest, last.from), expected);
        const fits = targetShape && typesOverlap({ type: shape.type }, { type: targetShape.type });
        if (!fits || !hiddenThere.some((other) => startsWith(expected, other.path))) return [];
        const name = formatPath(path);
        const between = route.slice(1, -1).join(" and ");
        const message = `${name} is in ${from} and in ${last.from}, but not in ${between}, so neither sees the other's value`;
        return finding("field-skips-version", { from, to: last.from, path: name, message });
      });
    }),
  );
}

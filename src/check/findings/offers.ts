import type { Conversion } from "../../core/convert/types.ts";
import { formatPath, type Path, startsWith } from "../../core/json/path.ts";
import { subjectOf } from "../../scaffold/proposal.ts";
import type { DraftLink } from "../../scaffold/schemas/draft-link.ts";
import type { SchemaField } from "../compare.ts";
import type { CheckedDirection } from "../directions.ts";
import { type Finding, type FindingCode, finding } from "../report.ts";

// The rules that `scaffold` would write or suggest, and that the function lacks.

/** The findings about one place that a codec there would end. */
const CURED_BY_CODEC: readonly FindingCode[] = ["types-differ", "enums-differ"];

function touches(fields: readonly SchemaField[], path: Path = []): boolean {
  return fields.some((field) => startsWith(path, field.path) || startsWith(field.path, path));
}

/** Adds the move that would end a finding to its message, and a finding for each move that seems to be forgotten. */
export function withOfferedMoves(
  findings: readonly Finding[],
  [forward, back]: readonly CheckedDirection[],
  advice: readonly DraftLink[],
): Finding[] {
  if (forward === undefined || back === undefined) return [...findings];
  const { from, to } = forward;
  const { proposals = [] } = advice.find((link) => link.from === from && link.to === to) ?? {};
  const offers = proposals.flatMap((offer) =>
    offer.paths.left && offer.paths.right
      ? { ...offer, left: formatPath(offer.paths.left), right: formatPath(offer.paths.right) }
      : [],
  );
  const cures = (offer: (typeof offers)[number], one: Finding): boolean =>
    CURED_BY_CODEC.includes(one.code) && one.path === (one.from === from ? offer.left : offer.right);
  const forgotten = offers.filter(
    (offer) =>
      offer.left !== offer.right &&
      (touches(forward.hidden, offer.paths.left) || touches(back.hidden, offer.paths.right)) &&
      !findings.some((one) => cures(offer, one)) &&
      !touches(forward.byCode, offer.paths.left) &&
      !touches(back.byCode, offer.paths.right),
  );
  return [
    ...findings.map((one) => {
      const offer = offers.find((candidate) => cures(candidate, one));
      return offer ? { ...one, message: `${one.message}\ntry: ${offer.source}` } : one;
    }),
    ...forgotten.map(({ left, right, evidence, source }) => {
      const message = `${left} of ${from} may be ${right} of ${to} (${evidence}), but no rule says so\ntry: ${source}`;
      return finding("missing-move", { from, to, path: left, detail: right, message });
    }),
  ];
}

/** The defaults that would make the API server refuse every write through their version. */
export function unfilledDefaults(advice: readonly DraftLink[], storage: string, conversion: Conversion): Finding[] {
  return advice.flatMap((link) =>
    link.proposals.flatMap((fill) => {
      const version = fill.paths.left ? link.from : link.to;
      if (fill.rule.rule !== "fill" || !conversion.versions.includes(version)) return [];
      const path = formatPath(subjectOf(fill));
      const message =
        `${path} has a default in ${version} that ${storage} does not store. A write through ${version} adds it, ` +
        `which a CEL rule forbids, so not even a finalizer can be removed there\ntry: ${fill.source}`;
      return finding("unfilled-default", {
        from: version,
        to: version === link.from ? link.to : link.from,
        path,
        message,
      });
    }),
  );
}

import { Changes } from "../../compare/changes.ts";
import type { Input } from "../../compare/inputs.ts";
import { versionOf } from "../../compare/kube-object.ts";
import { counted } from "../../compare/tally.ts";
import { routedPairs } from "../../core/convert/routes.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { equal } from "../../core/json/value.ts";
import { type Answer, mismatchesOf } from "./answers.ts";

/** How a learned function and its webhook compare on generated objects. */
export interface Agreement {
  /** Those that the webhook converted to every version. It refused the others. */
  readonly compared: number;
  readonly refused: number;
  /** Those in which `diff --against` finds no difference. */
  readonly agreeing: number;
  /** Those that differ only in how a time, a duration, a quantity or YAML is spelled, or in empty values. */
  readonly respelled: number;
  /** The annotations in which the webhook keeps hidden fields. */
  readonly annotations: readonly string[];
}

export async function measureAgreement(
  conversion: Conversion,
  inputs: readonly Input[],
  answers: readonly Answer[],
): Promise<Agreement> {
  const changes = new Changes(conversion, {});
  let [compared, respelled] = [0, 0];
  for (const { name, object: input } of inputs) {
    const own = [
      ...new Map(answers.filter((answer) => equal(answer.input, input)).map((one) => [one.way, one])).values(),
    ];
    if (own.length < routedPairs(conversion).filter(([from]) => from === versionOf(input)).length) continue;
    const pairs = [];
    for (const answer of own) {
      const version = answer.way.to;
      const ours = await conversion.convertAsync(input, version).catch((error: Error) => error);
      pairs.push({ answer, input, version, schema: conversion.schema(version), theirs: answer.output, ours });
    }
    const before = changes.changed.objects;
    changes.add(name, pairs);
    compared++;
    const meansTheSame = pairs.every(
      ({ answer, ours }) => !(ours instanceof Error) && mismatchesOf(answer, ours).length === 0,
    );
    if (changes.changed.objects > before && meansTheSame) respelled++;
  }
  const annotations = changes.ignored.toJSON().map(({ what }) => what);
  return {
    compared,
    refused: inputs.length - compared,
    agreeing: compared - changes.changed.objects,
    respelled,
    annotations,
  };
}

export function describeAgreement({ compared, refused, agreeing, respelled }: Agreement): string {
  const share = compared === 0 ? "" : ` (${Math.floor((100 * agreeing) / compared)}%)`;
  return [
    `The rules agree with the webhook on ${agreeing} of ${counted(compared, "generated object")}${share}.`,
    respelled > 0 && `Another ${respelled} differ only in spellings, such as of a time, or in empty values.`,
    refused > 0 && `The webhook refused ${refused} more.`,
  ]
    .filter(Boolean)
    .join(" ");
}

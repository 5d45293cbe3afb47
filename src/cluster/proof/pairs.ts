import { sample } from "fast-check";
import { localConverter, visibleChanges } from "../../compare/converter.ts";
import { type DirectClient, EndpointError } from "../../compare/direct-client.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { parseJson, stringifyJson } from "../../core/json/text.ts";
import type { JsonObject } from "../../core/json/value.ts";
import { objects } from "../../objects/arbitrary.ts";

export interface PairsProof {
  proved: number;
  /** The directions that could not be tried, each with the reason. */
  readonly untried: string[];
  /** Set if the endpoint answered otherwise than the local function, which is how changed custom code shows. */
  drift?: string;
}

/** Made-up objects, so that nothing of a cluster is sent to an endpoint that has yet to be proved. */
function madeUp({ group, kind }: Conversion, manifest: JsonObject, version: string): JsonObject[] {
  let generated: JsonObject[] = [];
  try {
    generated = sample(objects(manifest, version), { seed: 1, numRuns: 4 });
  } catch {
    // A schema that nothing can be generated for is no fault of the endpoint. The empty object remains.
  }
  const metadata = { name: "crdshift-proof", namespace: "default", uid: "00000000-0000-4000-8000-000000000000" };
  return [{ spec: {} }, ...generated].map((object) => ({
    ...object,
    apiVersion: `${group}/${version}`,
    kind,
    metadata,
  }));
}

/** As it would come over the wire. */
function sent(object: JsonObject): JsonObject {
  return parseJson(stringifyJson(object)) as JsonObject;
}

/**
 * Has the endpoint convert from each version to each other, and compares with the local function. An endpoint that is
 * known to have drifted gets only the plainest object, and need only succeed.
 */
export async function provePairs(
  direct: DirectClient,
  conversion: Conversion,
  manifest: JsonObject,
  { versions, drifted }: { readonly versions: readonly string[]; readonly drifted: boolean },
): Promise<PairsProof> {
  const proof: PairsProof = { proved: 0, untried: [] };
  for (const from of versions) {
    const candidates = madeUp(conversion, manifest, from);
    for (const to of versions.filter((version) => version !== from)) {
      const pair = `${conversion.kind} from ${from} to ${to}`;
      if (!conversion.route(from, to)) {
        proof.untried.push(`${pair}: the function has no way, so every such request will fail`);
        continue;
      }
      const results = await localConverter(conversion)(candidates, to);
      const cases = candidates
        .map((input, index) => ({ input, expected: results[index] }))
        .filter(({ expected }) => !(expected instanceof Error))
        .slice(0, drifted ? 1 : undefined);
      if (cases.length === 0) {
        proof.untried.push(
          `${pair}: the local function fails on every made-up object (${(results[0] as Error).message})`,
        );
        continue;
      }
      const answer = await direct.convert(
        cases.map(({ input }) => input),
        `${conversion.group}/${to}`,
      );
      if (typeof answer === "string") {
        throw new EndpointError(
          `The deployed function fails to convert ${pair}, which the local one does: ${answer}`,
          "Read its log, and deploy this function again.",
        );
      }
      proof.proved++;
      for (const [index, { expected }] of (drifted ? [] : cases).entries()) {
        const [first] = visibleChanges(sent(expected as JsonObject), answer[index] as JsonObject);
        if (first)
          proof.drift ??= `The deployed function has drifted: it converts ${pair} otherwise than this one, at ${first.place}.`;
      }
    }
  }
  return proof;
}

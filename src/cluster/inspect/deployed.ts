import { sample } from "fast-check";
import { localConverter, visibleChanges } from "../../compare/converter.ts";
import { type DirectClient, EndpointError } from "../../compare/direct-client.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { type CrdManifest, versionNames } from "../../core/crd/manifest.ts";
import { parseJson, stringifyJson } from "../../core/json/text.ts";
import type { JsonObject } from "../../core/json/value.ts";
import { objects } from "../../objects/arbitrary.ts";
import type { Info, KindInfo } from "../../webhook/kinds.ts";

/** Gives the `release` that a bundle of the local function would have. That takes a build, so it is asked only if needed. */
export type LocalRelease = () => Promise<string>;

/** A deployed function, as seen from this machine, for one kind. */
export interface Deployed {
  /**
   * How it stands to the local function. `otherBundle` has the same schemas and rules, and answers made-up objects
   * alike, but may have other custom code. `unknown` was not examined, or does not work.
   */
  readonly is: "same" | "otherBundle" | "otherRelease" | "unknown";
  /** How another release differs, as in "was built from other rules of Widget than this one". */
  readonly drift?: string;
  /** The `release` of its `/info`. */
  readonly release?: string;
  readonly schemaDigest?: string;
  /** Whether it serves `/admit`. */
  readonly admits?: boolean;
  /** The names of all the CRDs that it converts. */
  readonly kinds?: readonly string[];
  /** In how many directions it has converted. */
  readonly directions?: number;
  /** The directions that could not be tried, each with the reason. */
  readonly untried?: readonly string[];
}

/** What `/info` says of this kind. Throws if the function cannot serve `versions` of it. */
function deployedKind({ kinds }: Info, { group, kind }: Conversion, versions: readonly string[]): KindInfo {
  const deployed = kinds.find((each) => each.group === group && each.kind === kind);
  if (!deployed) {
    const others =
      kinds.length > 10 ? `${kinds.length} others` : kinds.map((each) => `${each.kind}.${each.group}`).join(", ");
    throw new EndpointError(
      `The deployed function does not convert the kind ${kind}.${group}. It has ${others || "no kinds"}.`,
      "Deploy this function there, or name its endpoint.",
    );
  }
  const missing = versions.filter((version) => !deployed.versions.includes(version));
  if (missing.length > 0) {
    throw new EndpointError(
      `The deployed function lacks version ${missing.join(", ")} of ${kind}.`,
      "Deploy a function that has every version of the CRD.",
    );
  }
  return deployed;
}

/** Made-up objects, so that nothing of a cluster is sent to an endpoint that has yet to be proved. */
function madeUp({ group, kind }: Conversion, crd: CrdManifest, version: string): JsonObject[] {
  let generated: JsonObject[] = [];
  try {
    generated = sample(objects(crd, version), { seed: 1, numRuns: 4 });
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

/**
 * Has the endpoint convert from each version to each other, and compares with the local function, which is how changed
 * custom code shows. An endpoint that is known to have drifted gets only the plainest object, and need only succeed.
 */
async function tryDirections(direct: DirectClient, conversion: Conversion, crd: CrdManifest, knownDrift?: string) {
  const versions = versionNames(crd).filter((version) => conversion.versions.includes(version));
  const tried = { directions: 0, untried: [] as string[], drift: knownDrift };
  for (const from of versions) {
    const candidates = madeUp(conversion, crd, from);
    for (const to of versions.filter((version) => version !== from)) {
      const pair = `${conversion.kind} from ${from} to ${to}`;
      if (!conversion.route(from, to)) {
        tried.untried.push(`${pair}: the function has no way, so every such request will fail`);
        continue;
      }
      const results = await localConverter(conversion)(candidates, to);
      const cases = candidates
        .map((input, index) => ({ input, expected: results[index] }))
        .filter(({ expected }) => !(expected instanceof Error))
        .slice(0, knownDrift ? 1 : undefined);
      if (cases.length === 0) {
        tried.untried.push(`${pair}: the local function fails on every made-up object (${results[0]?.message})`);
        continue;
      }
      const inputs = cases.map(({ input }) => input);
      const answers = await direct.convert(inputs, `${conversion.group}/${to}`);
      if (typeof answers === "string") {
        throw new EndpointError(
          `The deployed function fails to convert ${pair}, which the local one does: ${answers}`,
          "Read its log, and deploy this function again.",
        );
      }
      tried.directions++;
      for (const [index, { expected }] of cases.entries()) {
        const overTheWire = parseJson(stringifyJson(expected)) as JsonObject;
        const [first] = visibleChanges(overTheWire, answers[index] as JsonObject);
        if (first) tried.drift ??= `converts ${pair} otherwise than this one, at ${first.place}`;
      }
    }
  }
  return tried;
}

/**
 * Calls a deployed function, and compares it with the local one. It throws an `EndpointError` if the function cannot
 * serve the CRD. Without `localRelease`, bundles are not told apart.
 */
export async function examineFunction(
  direct: DirectClient,
  conversion: Conversion,
  crd: CrdManifest,
  localRelease?: LocalRelease,
): Promise<Deployed> {
  const info = await direct.info();
  const { digest, schemaDigest } = deployedKind(info, conversion, versionNames(crd));
  const other = schemaDigest === conversion.crd.digest ? "rules" : "schemas";
  const built =
    digest === conversion.digest ? undefined : `was built from other ${other} of ${conversion.kind} than this one`;
  const tried = await tryDirections(direct, conversion, crd, built);
  const { release } = info;
  const facts = {
    ...tried,
    release,
    schemaDigest,
    admits: await direct.admits(),
    kinds: info.kinds.map(({ name }) => name),
  };
  if (tried.drift) return { is: "otherRelease", ...facts };
  const otherBundle = release !== undefined && localRelease && release !== (await localRelease());
  return { is: otherBundle ? "otherBundle" : "same", ...facts };
}

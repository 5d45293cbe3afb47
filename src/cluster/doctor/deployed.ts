import { type DirectClient, EndpointError } from "../../compare/direct-client.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { compactCrd } from "../../core/crd/crd.ts";
import { versionNames } from "../../core/crd/manifest.ts";
import type { Definition } from "../api/crds.ts";
import { asDeclared } from "../api/xrds.ts";
import { builtOtherwise, deployedKind, isOtherBundle, type LocalRelease } from "../proof/deployment.ts";
import { provePairs } from "../proof/pairs.ts";
import { type Finding, finding } from "./findings.ts";

/** The function that a CRD calls, as seen from this machine. */
export interface Deployed {
  /**
   * How it stands to the local function. `otherBundle` has the same schemas and rules, and answers made-up objects
   * alike, but may have other custom code. `unknown` was not examined, or does not work.
   */
  readonly is: "same" | "otherBundle" | "otherRelease" | "unknown";
  /** The `release` of its `/info`. */
  readonly release?: string;
  /** The names of all the CRDs that it converts. */
  readonly kinds?: readonly string[];
  readonly findings: readonly Finding[];
}

const FROM_ITS_SOURCE = "None, if that is intended. For every check, run doctor on the source of that release.";

function schemaMismatch(): Finding {
  return finding(
    "crd",
    "warning",
    "The CRD has other schemas than the deployed function was built from, so fields may be pruned.",
    'Finish the release that was begun: "crdshift wire" from the deployed function\'s source, or deploy the one for this CRD.',
  );
}

export async function examineFunction(
  direct: DirectClient,
  crd: Definition,
  conversion: Conversion,
  localRelease: LocalRelease,
): Promise<Deployed> {
  const versions = versionNames(crd);
  try {
    const kind = await deployedKind(direct, conversion, versions);
    const { release, kinds } = await direct.info();
    const info = { release, kinds: kinds.map(({ name }) => name) };
    const drifted = builtOtherwise(kind, conversion) !== undefined;
    const shared = versions.filter((version) => conversion.versions.includes(version));
    const pairs = await provePairs(direct, conversion, crd, { versions: shared, drifted });
    const note = (how: string): Finding =>
      finding(
        "release",
        "note",
        `The cluster runs another release${release ? ` (${release})` : ""}, with ${how}. The checks that need its source were left out.`,
        FROM_ITS_SOURCE,
      );
    if (drifted || pairs.drift) {
      const how = !drifted ? "code" : kind.schemaDigest === conversion.crd.digest ? "rules" : "schemas";
      const mismatch = kind.schemaDigest === compactCrd(asDeclared(crd)).digest ? [] : [schemaMismatch()];
      return { is: "otherRelease", ...info, findings: [note(`other ${how}`), ...mismatch] };
    }
    if (!(await isOtherBundle(direct, localRelease))) return { is: "same", ...info, findings: [] };
    return {
      is: "otherBundle",
      ...info,
      findings: [note("these schemas and rules, but other code or another crdshift")],
    };
  } catch (error) {
    if (!(error instanceof EndpointError)) throw error;
    return { is: "unknown", findings: [finding("function", "error", error.message, error.remedy)] };
  }
}

import type { ObjectProgress } from "../../compare/concurrently.ts";
import { convertToAll, localConverter } from "../../compare/converter.ts";
import { displayName, type Views } from "../../compare/kube-object.ts";
import { counted, Groups } from "../../compare/tally.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { servedVersions, versionNames } from "../../core/crd/manifest.ts";
import { MAX_ANNOTATION_BYTES } from "../../core/preserve/stored/size-limit.ts";
import type { KubeClient } from "../api/client.ts";
import type { Definition } from "../api/crds.ts";
import { listObjects, readableVersions } from "../api/objects.ts";
import { listViews, type ViewsPage } from "../api/views.ts";
import { isOldVersion } from "../old-versions.ts";
import { findStranded } from "../stranded.ts";
import { Survey } from "../survey.ts";
import { describeCel, Validity } from "../validity.ts";
import type { Deployed } from "./deployed.ts";
import { type Finding, finding, MIGRATE } from "./findings.ts";

/** Each object in every version, as the local function converts it, which puts no load on the deployed one. */
async function* localViews(client: KubeClient, crd: Definition, conversion: Conversion): AsyncGenerator<ViewsPage> {
  const versions = readableVersions(crd).filter((version) => conversion.versions.includes(version));
  for await (const page of listObjects(client, crd, versions)) {
    const views = await convertToAll(conversion, localConverter(conversion), page.objects);
    yield { ...page, objects: page.objects.map((object, index) => [object, views[index] as Views]) };
  }
}

function* surveyFindings(crd: Definition, { unconvertible, nearLimit, managers }: Survey): Generator<Finding> {
  if (unconvertible.count > 0) {
    const message = `The function does not convert ${counted(unconvertible.count, "object")}, which stalls lists and watches:${unconvertible.lines()}`;
    const remedy =
      "Do as each line says: fix the function, or edit or delete the object in the version in which it is stored.";
    yield finding("objects", "error", message, remedy);
  }
  if (nearLimit.count > 0) {
    const message = `The annotations of ${counted(nearLimit.count, "object")} are near the limit of ${MAX_ANNOTATION_BYTES} bytes:${nearLimit.lines()}`;
    const remedy =
      "Use server-side apply in place of the last-applied annotation, or give the largest hidden field a place in every version.";
    yield finding("annotations", "warning", message, remedy);
  }
  for (const [version, { count, examples }] of managers) {
    if (!isOldVersion(crd, version)) continue;
    const found = `Field managers are left at ${version} on ${counted(count, "object")} (${examples.join(", ")})`;
    if (servedVersions(crd).includes(version)) {
      const remedy = `Before you remove ${version}, move these clients off it and run "crdshift migrate".`;
      yield finding("managers", "note", `${found}.`, remedy);
    } else if (versionNames(crd).includes(version))
      yield finding("managers", "warning", `${found}, and it is not served.`, MIGRATE);
    else yield finding("managers", "error", `${found}, and it is gone: server-side apply fails on them.`, MIGRATE);
  }
}

/** It is usual that an old version cannot express every object, so that is only a note. */
function invalidFinding(crd: Definition, version: string, validity: Validity, invalid: Groups): Finding {
  return finding(
    "invalid",
    isOldVersion(crd, version) ? "note" : "warning",
    `${version} would refuse ${counted(invalid.objects, "object")}, so writes through it can fail. ${describeCel(validity.cel)}${invalid.lines()}`,
    `Correct them through another version, give the field a default or a fill rule, or loosen the schema of ${version}.`,
  );
}

/** Reads every object. Where the cluster runs other code than ours, the cluster's own answers are what is judged. */
export async function examineObjects(
  client: KubeClient,
  crd: Definition,
  conversion: Conversion,
  { is }: Deployed,
  progress: ObjectProgress,
): Promise<{ survey: Survey; findings: Finding[] }> {
  const survey = new Survey();
  const stranded = new Groups();
  const checks = servedVersions(crd).map((version) => [version, new Validity(crd, [version]), new Groups()] as const);
  const ours = is === "same" || is === "unknown";
  const pages = ours ? localViews(client, crd, conversion) : listViews(client, crd, readableVersions(crd));
  for await (const { objects, done, total } of pages) {
    for (const [object, views] of objects) {
      survey.add(object, views);
      for (const [, validity, invalid] of checks) invalid.add(displayName(object.metadata), validity.faults(views));
    }
    const candidates = is === "otherRelease" ? [] : objects.map(([object]) => object);
    for (const [{ metadata }, found] of await findStranded(conversion, candidates)) {
      stranded.add(
        displayName(metadata),
        found.flatMap(({ paths }) => paths),
      );
    }
    progress(crd.metadata.name, done, total);
  }
  const findings = [...surveyFindings(crd, survey)];
  if (stranded.objects > 0) {
    const message = `Values that belong in these fields are stranded in annotations, where an earlier release hid them:${stranded.lines()}`;
    findings.push(finding("stranded", "warning", message, MIGRATE));
  }
  for (const check of checks) if (check[2].objects > 0) findings.push(invalidFinding(crd, ...check));
  return { survey, findings };
}

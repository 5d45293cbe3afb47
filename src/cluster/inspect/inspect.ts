import type { ChangeOptions } from "../../compare/changes.ts";
import type { ObjectProgress } from "../../compare/concurrently.ts";
import { type Converter, convertToAll, localConverter } from "../../compare/converter.ts";
import type { ObjectName, Views } from "../../compare/kube-object.ts";
import type { Conversion } from "../../core/convert/types.ts";
import type { CrdManifest } from "../../core/crd/manifest.ts";
import type { KubeClient } from "../api/client.ts";
import type { Definition } from "../api/crds.ts";
import { ListError, listObjects, readableVersions } from "../api/objects.ts";
import { fieldsRemoved } from "../api/schemas.ts";
import { listViews, type ViewsPage } from "../api/views.ts";
import { asDeclared, isClaim } from "../api/xrds.ts";
import type { Clients } from "./clients.ts";
import { Compositions } from "./compositions.ts";
import type { Deployed } from "./deployed.ts";
import { type Finding, finding } from "./finding.ts";
import { Remains } from "./remains.ts";
import type { KindReport } from "./report.ts";
import { StrandedValues } from "./stranded.ts";
import { Survey } from "./survey.ts";
import { Upgrade } from "./upgrade.ts";
import { Validity } from "./validity.ts";

/** One kind in one cluster, and what is about to happen to it. With neither `next` nor `retire`, it is judged as it is. */
export interface Subject {
  readonly conversion: Conversion;
  readonly crd: Definition;
  /** How the function that the CRD calls stands to `conversion`, if that was examined. */
  readonly runs?: Deployed["is"];
  /** The CRD that is to take the place of `crd`. */
  readonly next?: CrdManifest;
  /** The function that `next` will call, where that may answer otherwise than `conversion`. */
  readonly nextFunction?: Converter;
  /** The version that is to be retired. */
  readonly retire?: string;
}

export interface InspectOptions extends ChangeOptions {
  readonly progress: ObjectProgress;
}

export interface Inspection extends KindReport {
  /** A few objects that convert. */
  readonly samples: readonly ObjectName[];
  readonly clients: Clients;
  /** With `retire`: what only that version's annotations hold. */
  readonly remains?: Remains;
}

/** Each object in every version, as the local function converts it, which puts no load on the deployed one. */
async function* localViews(
  client: KubeClient,
  { crd, conversion }: Subject,
  versions: readonly string[],
): AsyncGenerator<ViewsPage> {
  for await (const page of listObjects(client, crd, versions)) {
    const views = await convertToAll(conversion, localConverter(conversion), page.objects);
    yield { ...page, objects: page.objects.map((object, index) => [object, views[index] as Views]) };
  }
}

/** The cluster's own answers are read where they are compared, and where it runs other code than ours. */
function readObjects(client: KubeClient, subject: Subject): AsyncGenerator<ViewsPage> {
  const { crd, conversion, runs, next } = subject;
  if (runs === "otherBundle" || runs === "otherRelease") return listViews(client, crd, readableVersions(crd));
  const versions = readableVersions(crd).filter((version) => conversion.versions.includes(version));
  return next ? listViews(client, crd, versions) : localViews(client, subject, versions);
}

function unreadable({ crd, next }: Subject, { message }: ListError): Finding[] {
  const remedy = "Get the webhook working, or serve the versions in which objects are stored.";
  const found = finding("objects", "error", message, remedy);
  const removed = next && fieldsRemoved(asDeclared(crd), next);
  if (!removed || (removed.count === 0 && !crd.spec.preserveUnknownFields)) return [found];
  const where = removed.count > 0 ? `at:${removed.lines()}` : "since the present one has preserveUnknownFields.";
  const risk = `So they may have values that the new CRD would prune, ${where}`;
  return [
    found,
    finding("lost", "error", risk, 'Run "crdshift wire" with --conversion-only first, or with --allow-loss.'),
  ];
}

/** Reads every object of a kind once, a page at a time, and judges it. It writes nothing. */
export async function inspectKind(client: KubeClient, subject: Subject, options: InspectOptions): Promise<Inspection> {
  const { crd, conversion, runs, next, retire } = subject;
  const { name } = crd.metadata;
  const upgrade = next && new Upgrade({ ...subject, next }, options);
  const survey = new Survey(crd, next);
  const validity = new Validity(crd, upgrade?.next, retire);
  const remains = retire ? new Remains(crd, conversion, retire) : undefined;
  // Only the source of the deployed release can tell what its rules have a place for.
  const stranded = next || retire || runs === "otherRelease" ? undefined : new StrandedValues(conversion);
  const compositions = crd.xrd && !isClaim(crd) ? new Compositions() : undefined;
  try {
    for await (const { objects, done, total } of readObjects(client, subject)) {
      const predicted = await upgrade?.add(objects);
      for (const [index, [listed, today]] of objects.entries()) {
        const outcomes = predicted?.[index] ?? [today];
        survey.add(listed, outcomes);
        compositions?.add(listed);
        validity.add(listed, today, outcomes);
        await remains?.add(today);
      }
      await stranded?.add(objects.map(([listed]) => listed));
      options.progress(name, done, total);
    }
  } catch (error) {
    if (!(error instanceof ListError)) throw error;
    return { name, objects: null, samples: [], clients: survey.clients, findings: unreadable(subject, error) };
  }
  const findings = [survey, upgrade, stranded, remains, validity].flatMap((check) => check?.findings() ?? []);
  findings.push(...((await compositions?.findings(client, crd, next, survey.clients)) ?? []));
  return {
    name,
    objects: survey.objects,
    findings,
    cel: validity.cel,
    samples: survey.samples,
    clients: survey.clients,
    remains,
  };
}

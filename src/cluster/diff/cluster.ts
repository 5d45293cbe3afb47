import { type AnswerPair, type ChangeOptions, Changes } from "../../compare/changes.ts";
import type { ObjectProgress } from "../../compare/concurrently.ts";
import { type Converter, convertToAll, localConverter } from "../../compare/converter.ts";
import { groupPath } from "../../compare/group-path.ts";
import type { KubeObject } from "../../compare/kube-object.ts";
import { displayName, type Views, versionOf } from "../../compare/kube-object.ts";
import { Groups } from "../../compare/tally.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { withDefaults } from "../../core/crd/defaults.ts";
import { type CrdManifest, servedVersions, versionNames } from "../../core/crd/manifest.ts";
import type { Schema } from "../../core/crd/schema.ts";
import type { Difference } from "../../core/json/diff.ts";
import { matchesPrefix } from "../../core/json/path.ts";
import { equal, type JsonObject } from "../../core/json/value.ts";
import { readPreserved } from "../../index.ts";
import type { KubeClient } from "../api/client.ts";
import { type Definition, storedVersions } from "../api/crds.ts";
import { readableVersions } from "../api/objects.ts";
import { listViews } from "../api/views.ts";
import { withLiveCrossplaneFields } from "../api/xrds.ts";
import { liveSchemas } from "../schema-drift.ts";
import { Survey } from "../survey.ts";
import { Validity } from "../validity.ts";
import { droppedValues, isLost, type Loss, pruned, prunedValues, type SchemaChange } from "./losses.ts";

/** A cluster's CRD, and what is to take its place. */
export interface Upgrade {
  readonly live: Definition;
  readonly next: CrdManifest;
  readonly conversion: Conversion;
  /** The function that will answer, where it is known to differ from `conversion`. */
  readonly deployed?: Converter;
}

/** One form in which an object may be stored, with what it becomes after the upgrade. */
interface Prediction {
  readonly stored: KubeObject;
  /** What the local function makes of it. */
  readonly local: Views;
  /** What clients will read. */
  readonly answers: Views;
  readonly losses: readonly Loss[];
}

/** What an upgrade would do to the objects of one CRD. */
export class Comparison {
  readonly survey = new Survey();
  readonly changes: Changes;
  readonly lost = new Groups();
  /** Hidden fields of a version that the upgrade removes. They stay in their annotations. */
  readonly orphaned = new Groups();
  readonly becomeInvalid = new Groups();
  readonly alreadyInvalid = new Groups();
  /** The versions in which the cluster cannot give an object today, each with its reason. */
  readonly unanswered = new Groups();
  readonly validity: Validity;
  readonly upgrade: Upgrade;
  readonly #validityToday: Validity;

  constructor(upgrade: Upgrade, options: ChangeOptions) {
    this.upgrade = { ...upgrade, next: withLiveCrossplaneFields(upgrade.next, upgrade.live) };
    this.changes = new Changes(upgrade.conversion, options);
    this.validity = new Validity(this.upgrade.next);
    this.#validityToday = new Validity(upgrade.live);
  }

  get #schemas(): SchemaChange {
    return { present: liveSchemas(this.upgrade.live), next: liveSchemas(this.upgrade.next) };
  }

  /** Takes a page of objects, each as it was listed and as the cluster gives it in each served version. */
  async add(page: readonly (readonly [listed: KubeObject, today: Views])[]): Promise<void> {
    const forms = page.map(([listed, today]) => this.#storedForms(listed, today));
    const predictions = await this.#predict(forms.flat());
    for (const [index, [listed, today]] of page.entries())
      this.#judge(listed, today, predictions.splice(0, forms[index]?.length));
  }

  /**
   * The API server does not say in which of `storedVersions` an object is, so each is tried. Only one whose defaults
   * the object lacks is ruled out, since a read applies those of the version that it is stored in.
   */
  #storedForms(listed: KubeObject, today: Views): KubeObject[] {
    const { present, next } = this.#schemas;
    const forms = storedVersions(this.upgrade.live).flatMap((version) => {
      const view = today.get(version);
      if (view === undefined || view instanceof Error || !next.has(version)) return [];
      return equal(withDefaults(present.get(version), view), view) ? [view] : [];
    });
    return forms.length > 0 ? forms : [listed];
  }

  /** A read prunes and defaults the stored object, converts it, and prunes the answer. */
  async #predict(forms: readonly KubeObject[]): Promise<Prediction[]> {
    const { conversion, deployed, next } = this.upgrade;
    const schemas = this.#schemas;
    const prune = (object: KubeObject): KubeObject => {
      const schema = schemas.next.get(versionOf(object));
      return schema ? pruned(schema, object) : object;
    };
    const inputs = forms.map((form) => withDefaults(schemas.next.get(versionOf(form)), prune(form)));
    const dropped = new Map<JsonObject, string[]>(inputs.map((input) => [input, []]));
    const convert = localConverter(conversion, {
      onDropped: ({ annotation }, input) => dropped.get(input)?.push(annotation),
    });
    const locals = await convertToAll(conversion, convert, inputs);
    const answers = deployed ? await convertToAll(conversion, deployed, inputs, versionNames(next)) : locals;
    return forms.map((stored, index) => {
      const raw = answers[index] as Views;
      return {
        stored,
        local: locals[index] as Views,
        answers: new Map([...raw].map(([version, view]) => [version, view instanceof Error ? view : prune(view)])),
        losses: [
          ...prunedValues(new Map(raw).set(versionOf(stored), stored), schemas, conversion),
          ...droppedValues(stored, dropped.get(inputs[index] as KubeObject) ?? [], schemas),
        ],
      };
    });
  }

  #judge(listed: KubeObject, today: Views, predictions: readonly Prediction[]): void {
    const name = displayName(listed.metadata);
    const { present, next } = this.#schemas;
    const outcomes = predictions.flatMap(({ local, answers }) => [local, answers]);
    const failing = outcomes.find((views) => [...views.values()].some((view) => view instanceof Error));
    this.survey.add(listed, failing ?? (outcomes[0] as Views));

    const losses = predictions.flatMap((prediction) => prediction.losses);
    const schemaOf = (version: string): Schema => (present.get(version) ?? next.get(version)) as Schema;
    this.lost.add(
      name,
      losses.map(({ version, path }) => `${version} ${groupPath(schemaOf(version), path)}`),
    );
    this.orphaned.add(
      name,
      readPreserved(listed).flatMap(({ link: [version = ""] = [], paths }) =>
        present.has(version) && !next.has(version) ? paths.map((path) => `${version} ${path}`) : [],
      ),
    );
    this.changes.add(
      name,
      predictions.flatMap((prediction) => this.#pairs(prediction, today, losses, predictions.length > 1)),
    );
    this.unanswered.add(
      name,
      [...today].flatMap(([version, view]) => (view instanceof Error ? [`${version} (${view.message})`] : [])),
    );

    const faults = predictions.flatMap(({ answers }) => this.validity.faults(answers));
    const faultsToday = faults.length > 0 ? this.#validityToday.faults(today) : [];
    const { becomeInvalid, alreadyInvalid } = this;
    becomeInvalid.add(
      name,
      faults.filter((fault) => !faultsToday.includes(fault)),
    );
    alreadyInvalid.add(
      name,
      faults.filter((fault) => faultsToday.includes(fault)),
    );
  }

  #pairs({ stored, answers }: Prediction, today: Views, losses: readonly Loss[], uncertain: boolean): AnswerPair[] {
    const { conversion, next } = this.upgrade;
    return servedVersions(next).flatMap((version) => {
      const [theirs, ours] = [today.get(version), answers.get(version)];
      if (!theirs || !ours || theirs instanceof Error) return [];
      // If the object is really stored in `version`, the form that we started from lacks what is discarded on the way.
      const discarded = uncertain ? conversion.discards(version, versionOf(stored)) : [];
      const skip = (difference: Difference): boolean =>
        isLost(losses, difference, this.#schemas.next.get(version) as Schema) ||
        discarded.some((place) => matchesPrefix(difference.path, place));
      return [{ input: stored, version, schema: this.#schemas.present.get(version) as Schema, theirs, ours, skip }];
    });
  }
}

/** Reads every object in every served version, and works out what the upgrade would change. It writes nothing. */
export async function compareWithCluster(
  client: KubeClient,
  upgrade: Upgrade,
  options: ChangeOptions & { readonly progress: ObjectProgress },
): Promise<Comparison> {
  const { live, conversion } = upgrade;
  const comparison = new Comparison(upgrade, options);
  const versions = readableVersions(live).filter((version) => conversion.versions.includes(version));
  for await (const { objects, done, total } of listViews(client, live, versions)) {
    if (objects.length > 0) await comparison.add(objects);
    options.progress(live.metadata.name, done, total);
  }
  return comparison;
}

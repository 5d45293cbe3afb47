import { type AnswerPair, type ChangeOptions, Changes } from "../../compare/changes.ts";
import { type Converter, convertToAll, localConverter } from "../../compare/converter.ts";
import { groupPath } from "../../compare/group-path.ts";
import { displayName, type KubeObject, type Views, versionOf } from "../../compare/kube-object.ts";
import { Groups } from "../../compare/tally.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { withDefaults } from "../../core/crd/defaults.ts";
import { type CrdManifest, servedVersions, versionNames } from "../../core/crd/manifest.ts";
import type { Schema } from "../../core/crd/schema.ts";
import type { Difference } from "../../core/json/diff.ts";
import { matchesPrefix } from "../../core/json/path.ts";
import { equal, type JsonObject } from "../../core/json/value.ts";
import { readPreserved } from "../../index.ts";
import { type Definition, storedVersions } from "../api/crds.ts";
import { liveSchemas } from "../api/schemas.ts";
import type { ViewsPage } from "../api/views.ts";
import { withLiveCrossplaneFields } from "../api/xrds.ts";
import { aboutObjects, type Finding, finding, NO_REMEDY } from "./finding.ts";
import { droppedValues, isLost, type Loss, pruned, prunedValues, type SchemaChange } from "./losses.ts";

/** A cluster's CRD, and what is to take its place. */
export interface Replacement {
  readonly conversion: Conversion;
  readonly crd: Definition;
  readonly next: CrdManifest;
  /** The function that will answer, where it may differ from `conversion`. */
  readonly nextFunction?: Converter;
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

/** How the answers of two sides differ. */
export function changeFindings(changes: Changes): Finding[] {
  const of = (key: "changed" | "bothFail" | "empty" | "ignored", start: Finding): Finding[] =>
    aboutObjects(changes[key], start, (what) => changes.values.get(`${key} ${what}`));
  const show = '"crdshift diff --show-values" gives an example of each';
  return [
    ...of(
      "changed",
      finding(
        "changed",
        "error",
        "The answers differ for",
        `${show}. If they are intended, wire with --allow-changes.`,
      ),
    ),
    ...of("bothFail", finding("both-fail", "note", "Both sides fail on", `${show}, with the reasons.`)),
    ...of(
      "empty",
      finding("empty", "note", "Mere empty values differ for", "None, unless a client tells an empty value from none."),
    ),
    ...of(
      "ignored",
      finding(
        "ignored-annotations",
        "note",
        "These annotations were taken for preserved fields, and ignored, on",
        NO_REMEDY,
      ),
    ),
  ];
}

/** Works out what another CRD and function would do to the objects of a kind. */
export class Upgrade {
  /** The new CRD, as the cluster would hold it. */
  readonly next: CrdManifest;
  readonly #replacement: Replacement;
  readonly #changes: Changes;
  readonly #lost = new Groups();
  /** Hidden fields of a version that the upgrade removes. They stay in their annotations. */
  readonly #orphaned = new Groups();
  /** The versions in which the cluster cannot give an object today, each with its reason. */
  readonly #unanswered = new Groups();

  constructor(replacement: Replacement, options: ChangeOptions) {
    this.next = withLiveCrossplaneFields(replacement.next, replacement.crd);
    this.#replacement = replacement;
    this.#changes = new Changes(replacement.conversion, options);
  }

  get #schemas(): SchemaChange {
    const { crd } = this.#replacement;
    const keepsUnknown = crd.spec.preserveUnknownFields === true && this.next.spec.preserveUnknownFields !== true;
    return { present: liveSchemas(crd), next: liveSchemas(this.next), keepsUnknown };
  }

  /** Gives each object as clients will read it, once for each version in which it may be stored. */
  async add(page: ViewsPage["objects"]): Promise<Views[][]> {
    const forms = page.map(([listed, today]) => this.#storedForms(listed, today));
    const all = await this.#predict(forms.flat());
    return page.map(([listed, today], index) => {
      const predictions = all.splice(0, forms[index]?.length);
      this.#judge(listed, today, predictions);
      return predictions.map(({ local, answers }) =>
        [...local.values()].some((view) => view instanceof Error) ? local : answers,
      );
    });
  }

  findings(): Finding[] {
    const keep = "Keep these fields in the CRD, or wire with --allow-loss to lose their values for good.";
    const doctor = 'Run "crdshift doctor" on the source of the release that the cluster runs.';
    const orphans = "No version would show these fields any more, which stay in the annotations of";
    const found = [
      ...aboutObjects(this.#lost, finding("lost", "error", "Stored values would be pruned from", keep)),
      ...changeFindings(this.#changes),
      ...aboutObjects(
        this.#unanswered,
        finding("unanswered", "error", "The cluster gives no answer to compare with for", doctor),
      ),
      ...aboutObjects(this.#orphaned, finding("orphaned", "note", orphans, NO_REMEDY)),
    ];
    const stored = storedVersions(this.#replacement.crd);
    if (found.length === 0 || stored.length < 2) return found;
    const guess = `Each object may be stored in ${stored.join(" or ")}, so each of these was tried.`;
    return [...found, finding("stored-versions", "note", guess, 'After "crdshift migrate" there is one.')];
  }

  /**
   * The API server does not say in which of `storedVersions` an object is, so each is tried. Only one whose defaults
   * the object lacks is ruled out, since a read applies those of the version that it is stored in.
   */
  #storedForms(listed: KubeObject, today: Views): KubeObject[] {
    const { present, next } = this.#schemas;
    const forms = storedVersions(this.#replacement.crd).flatMap((version) => {
      const view = today.get(version);
      if (view === undefined || view instanceof Error || !next.has(version)) return [];
      return equal(withDefaults(present.get(version), view), view) ? [view] : [];
    });
    return forms.length > 0 ? forms : [listed];
  }

  /** A read prunes and defaults the stored object, converts it, and prunes the answer. */
  async #predict(forms: readonly KubeObject[]): Promise<Prediction[]> {
    const { conversion, nextFunction } = this.#replacement;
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
    const answers = nextFunction
      ? await convertToAll(conversion, nextFunction, inputs, versionNames(this.next))
      : locals;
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
    const losses = predictions.flatMap((prediction) => prediction.losses);
    const schemaOf = (version: string): Schema => (present.get(version) ?? next.get(version)) as Schema;
    this.#lost.add(
      name,
      losses.map(({ version, path }) => `${version} ${groupPath(schemaOf(version), path)}`),
    );
    this.#orphaned.add(
      name,
      readPreserved(listed).flatMap(({ link: [version = ""] = [], paths }) =>
        present.has(version) && !next.has(version) ? paths.map((path) => `${version} ${path}`) : [],
      ),
    );
    this.#changes.add(
      name,
      predictions.flatMap((prediction) => this.#pairs(prediction, today, losses, predictions.length > 1)),
    );
    this.#unanswered.add(
      name,
      [...today].flatMap(([version, view]) => (view instanceof Error ? [`${version} (${view.message})`] : [])),
    );
  }

  #pairs({ stored, answers }: Prediction, today: Views, losses: readonly Loss[], uncertain: boolean): AnswerPair[] {
    const { conversion } = this.#replacement;
    return servedVersions(this.next).flatMap((version) => {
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

import type { Changes, Values } from "../../compare/changes.ts";
import { counted, describeGroup, type Group, type Groups, indented } from "../../compare/tally.ts";
import { stringifyJson } from "../../core/json/text.ts";
import { storedVersions } from "../api/crds.ts";
import type { Comparison } from "./cluster.ts";

/** What each section of a report says, and whether that makes the two sides differ. */
const SECTIONS = {
  lost: { differs: true, title: "stored values would be pruned from" },
  changed: { differs: true, title: "the answers differ for" },
  becomeInvalid: { differs: true, title: "a served version would newly refuse" },
  unanswered: { differs: true, title: "the cluster gives no answer to compare with for" },
  orphaned: { differs: false, title: "no version would show these fields any more, which stay in the annotations of" },
  alreadyInvalid: { differs: false, title: "a served version would refuse, as it does today," },
  bothFail: { differs: false, title: "both sides fail on" },
  empty: { differs: false, title: "mere empty values differ for" },
  ignoredAnnotations: { differs: false, title: "these annotations were taken for preserved fields, and ignored, on" },
} as const;

/** One kind of finding about one CRD. */
export interface Section {
  readonly key: keyof typeof SECTIONS;
  readonly differs: boolean;
  /** How many objects are in any of its groups. */
  readonly objects: number;
  readonly groups: readonly (Group & { readonly values?: Values })[];
}

const VALUE_LENGTH = 200;

function sections(changes: Changes, more: Partial<Record<Section["key"], Groups>>): Section[] {
  const { changed, bothFail, empty, ignored: ignoredAnnotations, values } = changes;
  const found = { ...more, changed, bothFail, empty, ignoredAnnotations };
  return (Object.keys(SECTIONS) as Section["key"][]).flatMap((key) => {
    const { objects = 0 } = found[key] ?? {};
    const groups = found[key]?.toJSON().map((group) => ({ ...group, values: values.get(`${key} ${group.what}`) }));
    return groups && objects > 0 ? [{ key, differs: SECTIONS[key].differs, objects, groups }] : [];
  });
}

/** The sections that are not empty, the gravest first. */
export function sectionsOfChanges(changes: Changes): Section[] {
  return sections(changes, {});
}

export function sectionsOf({
  changes,
  lost,
  becomeInvalid,
  unanswered,
  orphaned,
  alreadyInvalid,
}: Comparison): Section[] {
  return sections(changes, { lost, becomeInvalid, unanswered, orphaned, alreadyInvalid });
}

/** Says so if the comparison had to guess where objects are stored. */
export function storageCaveat({ upgrade, survey }: Comparison): string | undefined {
  const stored = storedVersions(upgrade.live);
  if (stored.length < 2 || survey.objects === 0) return undefined;
  return `Each object may be stored in ${stored.join(" or ")}, so each of these was tried. After "crdshift migrate" there is one.`;
}

function describeValues(values: Values): string[] {
  return (["theirs", "ours"] as const).flatMap((side) => {
    const text = values[side] === undefined ? "" : stringifyJson(values[side]);
    const clipped = text.length > VALUE_LENGTH ? `${text.slice(0, VALUE_LENGTH)}...` : text;
    return text ? [`  ${side === "ours" ? "this function:" : "the other:    "} ${clipped}`] : [];
  });
}

export function describeSection({ key, objects, groups }: Section): string {
  const lines = groups.flatMap((group) => [describeGroup(group), ...describeValues(group.values ?? {})]);
  return `${SECTIONS[key].title} ${counted(objects, "object")}:${indented(lines)}`;
}

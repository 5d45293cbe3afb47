import { relative } from "node:path";
import { formatPath, type Path } from "../../core/json/path.ts";
import { eachLeaf, getAt, putAt } from "../../core/json/tree.ts";
import { equal, getOwn, isObject, type Json } from "../../core/json/value.ts";
import { parseDocuments } from "../../files/read.ts";
import { type ConvertSettings, splitApiVersion } from "../convert-object.ts";
import { type Change, type Remark, type RewrittenText, rewriteText } from "../rewrite/text.ts";
import { encryptionIn, templateIn } from "../whole-file.ts";
import { convertFieldPath, convertPatch, ownTarget, type Subject } from "./patches.ts";
import { type Kustomization, listIn } from "./tree.ts";

// Takes a kustomization's patches and targets along when the objects that they name change their version.

/** An object that is being converted, with the real path of its file. */
export interface Moving extends Subject {
  readonly name: string;
  readonly file: string;
}

const PATCH_LISTS = ["patches", "patchesJson6902", "patchesStrategicMerge"];

export function shownPath(file: string): string {
  return relative(".", file);
}

/** kustomize reads each field of a target as a regular expression. */
function fits(pattern: Json | undefined, text: string): boolean {
  try {
    return !pattern || new RegExp(`^(?:${pattern})$`).test(text);
  } catch {
    return false;
  }
}

/** Converts what refers to some objects, and remembers which of them were referred to. */
export class References {
  readonly found = new Set<Moving>();
  readonly #objects: readonly Moving[];
  readonly #settings: ConvertSettings;
  readonly #to: string;

  constructor(objects: readonly Moving[], settings: ConvertSettings) {
    this.#objects = objects;
    this.#settings = settings;
    this.#to = splitApiVersion(settings.to).version;
  }

  /** A base may have given the object's name a prefix or a suffix. */
  #subjectOf(target: Json | undefined): Subject | undefined {
    const [group, version, kind, name] = ["group", "version", "kind", "name"].map((key) => getOwn(target, key));
    const matching = this.#objects.filter(
      (one) =>
        fits(group, one.conversion.group) &&
        fits(version, one.from) &&
        fits(kind, one.conversion.kind) &&
        (fits(name, one.name) || `-${name}-`.includes(`-${one.name}-`)),
    );
    for (const one of target === undefined ? [] : matching) this.found.add(one);
    return kind ? matching[0] : undefined;
  }

  /** The documents of a patch. Without a target, each names its object itself. */
  async patch(value: Json, target: Json | undefined): Promise<Change> {
    const own = ownTarget(value);
    const subject = this.#subjectOf(isObject(target) ? { kind: own.kind as Json, ...target } : own);
    return subject ? convertPatch(subject, value, this.#settings) : { value, remarks: [] };
  }

  async patchFile(text: string, name: string, target: Json | undefined): Promise<RewrittenText> {
    const rewritten = await rewriteText(text, name, (value) => this.patch(value, target));
    const obstacle = rewritten.text !== text && (encryptionIn(text) ?? (!this.#settings.rendered && templateIn(text)));
    return obstacle
      ? { ...rewritten, messages: [{ level: "error", text: `${name}:${obstacle.line}: ${obstacle.cause}` }] }
      : rewritten;
  }

  #retargeted(target: Json): Json {
    const subject = this.#subjectOf(target);
    return subject && getOwn(target, "version") === subject.from ? putAt(target, ["version"], this.#to) : target;
  }

  async #entry(entry: Json, at: Path, remarks: Remark[]): Promise<Json> {
    const target = getOwn(entry, "target");
    const place = isObject(entry) ? ["patch"] : [];
    const text = getAt(entry, place);
    let result = entry;
    if (typeof text === "string" && (place.length > 0 || text.includes("\n"))) {
      const rewritten = await rewriteText(text, `the patch at ${formatPath(at)}`, async (value) => {
        const change = await this.patch(value, target);
        remarks.push(...change.remarks.map((remark) => ({ ...remark, path: [...at, ...place] })));
        return change;
      });
      result = putAt(result, place, rewritten.text);
    }
    return isObject(target) ? putAt(result, ["target"], this.#retargeted(target)) : result;
  }

  /** A replacement's source, or one of its targets, which has its selector under `select`. */
  #end(end: Json, selector: Path): Json {
    const target = getAt(end, selector);
    const subject = this.#subjectOf(target);
    if (!subject) return end;
    const places = [["fieldPath"], ...listIn(end, "fieldPaths").map((_, index) => ["fieldPaths", index])];
    return places.reduce(
      (made: Json, place) => {
        const text = getAt(end, place);
        return text === undefined ? made : putAt(made, place, convertFieldPath(subject, text, this.#to));
      },
      putAt(end, selector, this.#retargeted(target as Json)),
    );
  }

  /** A kustomization, or what holds the same lists at `at`. */
  async kustomization(content: Json, at: Path = []): Promise<Change> {
    const remarks: Remark[] = [];
    let value = content;
    for (const key of PATCH_LISTS) {
      for (const [index, entry] of listIn(content, key).entries()) {
        value = putAt(value, [key, index], await this.#entry(entry, [...at, key, index], remarks));
      }
    }
    for (const [index, replacement] of listIn(content, "replacements").entries()) {
      const source = getOwn(replacement, "source");
      if (source) value = putAt(value, ["replacements", index, "source"], this.#end(source, []));
      for (const [position, target] of listIn(replacement, "targets").entries()) {
        value = putAt(value, ["replacements", index, "targets", position], this.#end(target, ["select"]));
      }
    }
    return { value, remarks };
  }

  /** Flux and Argo CD keep patches in objects of their own, and what those apply to is known only in the cluster. */
  async embedded(document: Json): Promise<Change> {
    const holders = new Map<string, Path>();
    eachLeaf(document, (_, path) => {
      const depth = path.findIndex((step) => PATCH_LISTS.includes(String(step)));
      if (depth > 0) holders.set(formatPath(path.slice(0, depth)), path.slice(0, depth));
    });
    const remarks: Remark[] = [];
    for (const path of holders.values()) {
      const holder = getAt(document, path) as Json;
      const change = await this.kustomization(holder, path).catch(() => undefined);
      if (!change || (equal(change.value, holder) && change.remarks.every(({ level }) => level !== "error"))) continue;
      const message = `these patches are written for the old version of objects that would be converted. Convert them by hand first, with ${this.#to} as the version of each target.`;
      remarks.push({
        level: "error",
        path: [...path, PATCH_LISTS.find((key) => getOwn(holder, key)) as string],
        message,
      });
    }
    return { value: document, remarks };
  }
}

/** The objects that a kustomization's patches may apply to. Those of a component are its users'. */
export function objectsUnder(own: Kustomization, all: readonly Kustomization[], moving: readonly Moving[]): Moving[] {
  const users = own.content.kind === "Component" ? all.filter(({ parts }) => parts.has(own)) : [own];
  return moving.filter(({ file }) => users.some(({ resources }) => resources.has(file)));
}

/** Whether a file that was left alone as a patch declares one of the function's kinds in another version. */
export function isForOldVersion(text: string, { conversions, to }: ConvertSettings): boolean {
  return parseDocuments(text, "").some(({ value }) => {
    const { group, version, kind } = ownTarget(value);
    return (
      version !== splitApiVersion(to).version && conversions.some((one) => one.group === group && one.kind === kind)
    );
  });
}

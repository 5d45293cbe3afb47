import { readEncodedText } from "../../files/read.ts";
import type { ConvertSettings } from "../convert-object.ts";
import { type Message, type RewrittenText, rewriteText } from "../rewrite/text.ts";
import { type Moving, objectsUnder, References, shownPath } from "./overlays.ts";
import { prove } from "./prove.ts";
import { type Kustomization, listIn, patchFilesOf } from "./tree.ts";

/** What else must change in a repository when some objects are converted. Files are named by their real paths. */
export interface FollowUp {
  readonly contents: Map<string, Buffer>;
  readonly messages: Message[];
  /** The files that may not be converted, since something that depends on them cannot follow. */
  readonly blocked: Set<string>;
}

export interface Repository {
  readonly kustomizations: readonly Kustomization[];
  /** The text of each file that the user named. No other is written. */
  readonly given: ReadonlyMap<string, string>;
  onProgress?(text: string): void;
}

/** Lists of a kustomization that may name an object's fields, and that are not converted here. */
const OTHER_REFERENCES = ["replacements", "vars", "configurations", "transformers", "replicas"];

/** Converts the patches of the moving objects, and proves that each kustomization above them keeps its meaning. */
export async function followUp(
  { kustomizations, given, onProgress }: Repository,
  moving: readonly Moving[],
  converted: ReadonlyMap<string, Buffer>,
  settings: ConvertSettings,
): Promise<FollowUp> {
  const result: FollowUp = { contents: new Map(), messages: [], blocked: new Set() };
  const block = (objects: Iterable<Moving>, text?: string): void => {
    if (text) result.messages.push({ level: "error", text });
    for (const { file } of objects) result.blocked.add(file);
  };
  const referring = new Set<Kustomization>();

  async function rewrite(
    file: string,
    objects: readonly Moving[],
    edit: (references: References, text: string) => Promise<RewrittenText>,
  ): Promise<boolean> {
    const references = new References(objects, settings);
    try {
      const { text, encode } = readEncodedText(file);
      const { text: next, messages } = await edit(references, text);
      result.messages.push(...messages);
      if (messages.some(({ level }) => level === "error")) block(references.found);
      if (next !== text && !given.has(file)) {
        const line = next.split("\n").findIndex((one, index) => one !== text.split("\n")[index]) + 1;
        block(
          references.found,
          `${shownPath(file)}:${line}: this refers to objects that would be converted, and must change with them. Name this file too, or a folder that holds both.`,
        );
      }
      if (next !== text) result.contents.set(file, encode(next));
    } catch (error) {
      block(objects, (error as Error).message);
    }
    return references.found.size > 0;
  }

  for (const own of kustomizations) {
    const objects = objectsUnder(own, kustomizations, moving);
    if (objects.length === 0) continue;
    const uses = [
      OTHER_REFERENCES.some((key) => listIn(own.content, key).length > 0),
      await rewrite(own.file, objects, (references, text) =>
        rewriteText(text, shownPath(own.file), (value) => references.kustomization(value)),
      ),
    ];
    for (const { file, target } of patchFilesOf(own)) {
      uses.push(
        result.contents.has(file) ||
          (await rewrite(file, objects, (references, text) => references.patchFile(text, shownPath(file), target))),
      );
    }
    if (uses.includes(true)) referring.add(own);
  }
  for (const [file, text] of moving.length > 0 ? given : []) {
    if (!/\bpatches\w*"?:/.test(text)) continue;
    await rewrite(file, moving, (references) =>
      rewriteText(text, shownPath(file), (value) => references.embedded(value)),
    );
  }

  const changed = new Map([...converted, ...result.contents]);
  const affected = kustomizations.filter(
    ({ content, resources }) => content.kind !== "Component" && moving.some(({ file }) => resources.has(file)),
  );
  for (const [index, own] of affected.entries()) {
    const objects = objectsUnder(own, kustomizations, moving);
    if (objects.some(({ file }) => result.blocked.has(file))) continue;
    onProgress?.(`building kustomization ${index + 1} of ${affected.length}`);
    const verdict = await prove(own, changed, settings);
    const lines = readEncodedText(own.file).text.split("\n");
    const line =
      Math.max(
        0,
        lines.findIndex((one) =>
          /^(?:patches|replacements|vars|configurations|transformers|replicas|components)/.test(one),
        ),
      ) + 1;
    const place = `${shownPath(own.file)}:${line}`;
    if (verdict && "differs" in verdict) {
      block(
        objects,
        `${place}: this would no longer build the same: ${verdict.differs}. Convert it by hand, with "kustomize build ${shownPath(own.folder) || "."} | crdshift convert FUNCTION - --to VERSION" as the model.`,
      );
    } else if (verdict && [...own.parts].some((part) => referring.has(part))) {
      block(
        objects,
        `${place}: this patches objects that would be converted, and it cannot be proved that it keeps its meaning, since ${verdict.unproven}. It needs kustomize or kubectl, and must build as it is.`,
      );
    }
  }
  return result;
}

import { realpathSync } from "node:fs";
import { displayName, listFiles, readEncodedText } from "../files/read.ts";
import type { ConvertSettings } from "./convert-object.ts";
import { type ConvertedText, convertText } from "./convert-text.ts";
import { followUp } from "./kustomize/follow-up.ts";
import { isForOldVersion } from "./kustomize/overlays.ts";
import { kustomizationsAround, patchFilesOf } from "./kustomize/tree.ts";
import type { Message } from "./rewrite/text.ts";

export interface ConvertedFile extends ConvertedText {
  readonly path: string;
  /** The new content in the file's own encoding and line ends, if it changed. */
  readonly content: Buffer | undefined;
}

export interface ConvertedFiles {
  /** Those that could be converted. */
  readonly files: readonly ConvertedFile[];
  /** The paths of the others. */
  readonly refused: readonly string[];
  readonly messages: readonly Message[];
}

export interface FileOptions {
  /** The results will replace the files, so the kustomizations around them must keep their meaning. */
  readonly inPlace?: boolean;
  /** A warning refuses a file, as an error does. */
  readonly strict?: boolean;
  onProgress?(text: string): void;
}

/** Converts files and folders in memory. It goes on after a fault, so that one run reports all of them. */
export async function convertFiles(
  paths: readonly string[],
  settings: ConvertSettings,
  { inPlace = false, strict = false, onProgress }: FileOptions = {},
): Promise<ConvertedFiles> {
  const listed = listFiles(paths);
  if (listed.length === 0) throw new Error(`${paths.join(", ")}: there is no .yaml, .yml or .json file here.`);
  const real = new Map(listed.map((path) => [inPlace ? realpathSync(path) : path, path]));
  const kustomizations = inPlace ? kustomizationsAround([...real.keys()]) : [];
  const patches = new Set(kustomizations.flatMap(patchFilesOf).map(({ file }) => file));
  const isRefusal = ({ level }: Message): boolean => level === "error" || (strict && level === "warning");

  const files = new Map<string, ConvertedFile>();
  const given = new Map<string, string>();
  const messages = new Map<string, Message>();
  const tell = (told: readonly Message[]): void => {
    for (const message of told) messages.set(message.text, message);
  };
  for (const [file, path] of real) {
    try {
      const { text, encode } = readEncodedText(path);
      // A patch is no whole object, and changes only with the objects that it applies to.
      const own = patches.has(file) ? { ...settings, conversions: [] } : settings;
      const converted = await convertText(text, displayName(path), own, !paths.includes(path));
      tell(converted.messages);
      if (converted.values.length > 0) given.set(file, text);
      if (converted.messages.some(isRefusal)) continue;
      files.set(file, { ...converted, path, content: converted.text === text ? undefined : encode(converted.text) });
    } catch (error) {
      tell([{ level: "error", text: (error as Error).message }]);
    }
  }

  // A file that must stay as it is may hold back others, by way of a patch that they share.
  for (let isSettled = !inPlace; !isSettled; ) {
    const moving = [...files].flatMap(([file, { moved }]) => moved.map((one) => ({ ...one, file })));
    const contents = new Map([...files].flatMap(([file, { content }]) => (content ? [[file, content] as const] : [])));
    const more = await followUp({ kustomizations, given, onProgress }, moving, contents, settings);
    tell(more.messages);
    isSettled = ![...more.blocked].filter((file) => files.delete(file)).length;
    for (const [file, one] of isSettled ? files : []) {
      const content = more.contents.get(file);
      if (content) files.set(file, { ...one, content });
      else if (patches.has(file) && files.size === real.size && isForOldVersion(one.text, settings)) {
        tell([
          {
            level: "note",
            text: `${one.path}: this patch is left as it is, since no object that it applies to is converted.`,
          },
        ]);
      }
    }
  }
  const refused = [...real].flatMap(([file, path]) => (files.has(file) ? [] : path));
  return { files: [...files.values()], refused, messages: [...messages.values()] };
}

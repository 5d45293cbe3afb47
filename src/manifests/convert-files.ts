import { displayName, listFiles, readEncodedText } from "../files/read.ts";
import type { ConvertSettings } from "./convert-object.ts";
import { type ConvertedText, convertText } from "./convert-text.ts";
import type { Message } from "./rewrite/text.ts";

export interface ConvertedFile extends ConvertedText {
  readonly path: string;
  /** The new content in the file's own encoding and line ends, if it changed. */
  readonly content: Buffer | undefined;
}

export interface ConvertedFiles {
  /** Those that could be read. */
  readonly files: readonly ConvertedFile[];
  readonly messages: readonly Message[];
}

/** Converts files and folders in memory. It goes on after a fault, so that one run reports all of them. */
export async function convertFiles(paths: readonly string[], settings: ConvertSettings): Promise<ConvertedFiles> {
  const listed = listFiles(paths);
  if (listed.length === 0) throw new Error(`${paths.join(", ")}: there is no .yaml, .yml or .json file here.`);
  const files: ConvertedFile[] = [];
  const messages: (readonly Message[])[] = [];
  for (const path of listed) {
    try {
      const { text, encode } = readEncodedText(path);
      const converted = await convertText(text, displayName(path), settings);
      files.push({ ...converted, path, content: converted.text === text ? undefined : encode(converted.text) });
      messages.push(converted.messages);
    } catch (error) {
      messages.push([{ level: "error", text: (error as Error).message }]);
    }
  }
  return { files, messages: messages.flat() };
}

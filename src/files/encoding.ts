import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { lineFinder } from "./lines.ts";

/** Text with plain line feeds, and the way back to the form in which it was saved. */
export interface DecodedText {
  readonly text: string;
  /** Gives other text the same encoding, byte-order mark and line ends. */
  encode(text: string): Buffer;
}

export function decodeText(bytes: Buffer, name: string): DecodedText {
  const saved = legacyHookDecode(bytes, "utf-8");
  const marked = getBOMEncoding(bytes);
  const toBytes = (text: string): Buffer => {
    const encoded = Buffer.from(marked ? `\uFEFF${text}` : text, marked?.startsWith("utf-16") ? "utf16le" : "utf8");
    return marked === "utf-16be" ? encoded.swap16() : encoded;
  };
  if (saved.includes("\0")) {
    throw new Error(
      `${name}: this is not text, or it is UTF-16 without a byte-order mark, which kubectl refuses too. Save it as UTF-8.`,
    );
  }
  // The decoder puts U+FFFD in place of invalid bytes, and a description may hold that character in its own right.
  if (saved.includes("\uFFFD") && !toBytes(saved).equals(bytes)) {
    const line = lineFinder(saved)(saved.indexOf("\uFFFD"));
    throw new Error(
      `${name}:${line}: this line is not valid ${(marked ?? "utf-8").toUpperCase()}. Save the file as UTF-8.`,
    );
  }
  const lineEnd = /\r\n?|\n/.exec(saved)?.[0] ?? "\n";
  return {
    // Files that were joined with `cat` have a mark at the start of later lines too.
    text: saved.replace(/\r\n?/g, "\n").replace(/(^|\n)\uFEFF+/g, "$1"),
    encode: (text) => toBytes(text.replaceAll("\n", lineEnd)),
  };
}

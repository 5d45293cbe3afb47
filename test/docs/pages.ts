import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/cli.ts";

const FENCE = /^( *)```(\w*)[^\n]*\n(.*?)^\1```$/gms;

function readPage(file: string) {
  const text = readFileSync(join(ROOT, file), "utf8");
  const blocks = [...text.matchAll(FENCE)].map((match) => ({
    language: match[2],
    code: match[3].replace(new RegExp(`^${match[1]}`, "gm"), ""),
    line: text.slice(0, match.index).split("\n").length,
  }));
  return { file, blocks, prose: text.replace(FENCE, "") };
}

/** The README and the manual. */
export const PAGES = ["README.md", "CHANGELOG.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)]
  .filter((file) => file.endsWith(".md"))
  .map(readPage);

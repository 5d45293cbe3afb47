import type { Conversion } from "../core/convert/types.ts";
import { lineFinder } from "../files/faults.ts";

// Files that mean more than their YAML says, so that no part of them may be rewritten.

/** Actions that enclose lines, or whose output depends on the indentation around them. */
const CONTROL = /\{\{-?\s*(if|range|with|define|block|else|end)\b|\{%/g;
const COMMENT_ACTION = /(?:^|\s)#(?:@|.*(?:\{\{-?\s*(?:if|range|with|define|block|else|end|include|template)\b|\{%))/m;
const INDENTING = /\{\{[^}]*\b(?:n?indent|toYaml)\b/;
const ENCRYPTED = /\bENC\[[A-Z\d_]+,data:/;

export interface Obstacle {
  readonly line: number;
  readonly cause: string;
}

/** The offset of an action that opens in one field and ends in another. Inside one text, such as an alert's, it is fine. */
function spanningAction(text: string): number | undefined {
  const open: number[] = [];
  const depthOf = (offset: number): number =>
    /^[ -]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))?.[0].length ?? 0;
  for (const { 1: keyword, index } of text.matchAll(CONTROL)) {
    if (keyword === "else" || keyword === undefined) continue;
    const start = keyword === "end" ? open.pop() : void open.push(index);
    if (start === undefined) continue;
    const isInline = /^[ -]*[^\s#][^\n]*?: /.test(text.slice(text.lastIndexOf("\n", start) + 1, start));
    const lines = text.slice(start, index).split("\n").slice(1);
    const endsValue = (line: string): boolean =>
      /^[ -]*[\w./"'-]+:(?: |$)/.test(line) &&
      (/^[ -]*/.exec(line)?.[0].length ?? 0) < depthOf(start) + Number(isInline);
    if (lines.some(endsValue)) return start;
  }
  return undefined;
}

export function encryptionIn(text: string): Obstacle | undefined {
  const at = /^\s*"?sops"?:/m.test(text) ? text.search(ENCRYPTED) : -1;
  const cause =
    "this file is encrypted with SOPS, whose MAC and keys cover each value and its path. Decrypt it, convert it, and encrypt it again.";
  return at < 0 ? undefined : { line: lineFinder(text)(at), cause };
}

export function templateIn(text: string): Obstacle | undefined {
  const comment = COMMENT_ACTION.exec(text);
  const at = comment ? comment.index + comment[0].indexOf("#") : (INDENTING.exec(text)?.index ?? spanningAction(text));
  const cause =
    "this is a template whose actions enclose or indent lines, and a field that moved could leave them. " +
    'Convert it by hand, with "helm template CHART | crdshift convert FUNCTION - --to VERSION" as the model, or pass --rendered if it is none.';
  return at === undefined ? undefined : { line: lineFinder(text)(at), cause };
}

/** Whether a text that is not YAML may hold an object that needs converting. A chart's other templates do not. */
export function mayNeedConverting(text: string, conversions: readonly Conversion[], version: string): boolean {
  if (!/^[ -]*kind: *["']?\w/m.test(text) && !/\{\{-?\s*(?:include|template|tpl|toYaml)\b/.test(text)) return true;
  return conversions.some(({ group, kind }) => {
    const versions = text
      .split(`${group}/`)
      .slice(1)
      .map((rest) => /^[a-z\d]+(?=["']?\s*(?:[,}#]|$))/m.exec(rest.split("\n", 1)[0] as string)?.[0]);
    const isDone = versions.length > 0 && versions.every((one) => one === version) && !/apiVersion:.*\{\{/.test(text);
    return (
      new RegExp(`kind["']?:.*(?:\\b${kind}\\b|\\{\\{)`).test(text) &&
      (text.includes(kind) || text.includes(group)) &&
      !isDone
    );
  });
}

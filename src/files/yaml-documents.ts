import { Composer, CST, type ErrorCode, Lexer, type ParsedNode, Parser, type YAMLError } from "yaml";
import { type Json, MAX_DEPTH } from "../core/json/value.ts";
import { TextFault, TOO_DEEP } from "./faults.ts";
import { ValueReader } from "./yaml-values.ts";

export interface YamlDocument {
  readonly value: Json;
  /** Its ranges are offsets in the whole text. */
  readonly root: ParsedNode;
  /** The value of each node, if that was asked for. */
  readonly values: ReadonlyMap<ParsedNode, Json>;
}

/** The parser holds a whole document's tokens, so their number bounds its memory. */
const MAX_TOKENS = 3_000_000;
const MAX_ALIAS_EXPANSION = 32 * 1024 * 1024;
const NOT_TEXT =
  "this is not text, or it is UTF-16 without a byte-order mark, which kubectl refuses too. Save it as UTF-8.";

const BRACKETS: ReadonlyMap<string, number> = new Map(Object.entries({ "[": 1, "{": 1, "]": -1, "}": -1 }));

/**
 * Unlike YAML's standard, kubectl does not care how far the lines inside brackets and quotes are indented. Nor does the
 * lexer at the start of a document, so a new lexer takes over wherever such a value may go on in the next line.
 */
function* lexemesOf(text: string): Generator<string> {
  let lexemes = new Lexer().lex(text);
  let [offset, start, depth, previous] = [0, 0, 0, ""];
  for (let next = lexemes.next(); !next.done; next = lexemes.next()) {
    const lexeme = next.value;
    const syntax = previous === CST.SCALAR ? "" : lexeme;
    const opens = BRACKETS.get(syntax) === 1 || (/^["']/.test(syntax) && text[offset + lexeme.length] === "\n");
    if (opens && depth === 0 && offset > start) {
      start = offset;
      lexemes = new Lexer().lex(text.slice(start));
      // Its first lexeme only announces a document.
      lexemes.next();
      continue;
    }
    depth = syntax === CST.FLOW_END ? 0 : Math.max(0, depth + (BRACKETS.get(syntax) ?? 0));
    if (syntax !== CST.DOCUMENT && syntax !== CST.SCALAR && syntax !== CST.FLOW_END) offset += lexeme.length;
    previous = syntax;
    yield lexeme;
  }
}

function* tokensOf(text: string): Generator<CST.Token> {
  const parser = new Parser();
  let count = 0;
  for (const lexeme of lexemesOf(text)) {
    for (const token of parser.next(lexeme)) {
      count = 0;
      yield token;
    }
    if (parser.stack.length > MAX_DEPTH) throw new TextFault(parser.offset, TOO_DEEP);
    if (++count > MAX_TOKENS) throw new TextFault(parser.offset, "this document is too large. Split it in several.");
  }
  yield* parser.end();
}

/** kubectl takes a comment that touches a closing quote or bracket. */
function kubectlAccepts({ code, message }: YAMLError): boolean {
  return code === "MISSING_CHAR" && message.startsWith("Comments must be separated");
}

/** Our own words for the faults whose message would quote the text, which may be a secret. */
const CAUSES: Partial<Record<ErrorCode, string>> = {
  BAD_DIRECTIVE: "a line that starts with % is no directive",
  BAD_DQ_ESCAPE: "a backslash in double quotes starts no escape. Double it, or use single quotes",
  BAD_SCALAR_START: "text cannot start with this character. Put it in quotes",
  TAG_RESOLVE_FAILED: "text that starts with ! reads as a tag. Put it in quotes",
};

function describe({ code, message }: YAMLError): string {
  if (code === "TAB_AS_INDENT") return "this line is indented with a tab. YAML needs spaces.";
  // The other messages quote the text only after a colon.
  return `this is not valid YAML: ${CAUSES[code] ?? message.replace(/(?<=\S): .*/s, "")}.`;
}

/** Yields the documents one by one, so that the nodes of a long file need not be held all at once. */
export function* yamlDocuments(text: string, keepValues: boolean = false): Generator<YamlDocument> {
  if (text.includes("\0")) throw new TextFault(text.indexOf("\0"), NOT_TEXT);
  const budget = { left: MAX_ALIAS_EXPANSION };
  const composer = new Composer({ schema: "failsafe", resolveKnownTags: false, uniqueKeys: false });
  for (const { errors, contents: root } of composer.compose(tokensOf(text), true, text.length)) {
    const error = errors.find((candidate) => !kubectlAccepts(candidate));
    if (error) throw new TextFault(error.pos[0], describe(error));
    const values = new Map<ParsedNode, Json>();
    const value = new ValueReader(budget, keepValues ? values : undefined).read(root);
    if (root && value !== null) yield { value, root, values };
  }
}

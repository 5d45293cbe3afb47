import { isAlias, isMap, isScalar, type ParsedNode, type Scalar, type YAMLMap, type YAMLSeq } from "yaml";
import type { Step } from "../../core/json/path.ts";
import type { YamlDocument } from "../../files/yaml-documents.ts";
import { isMergeKey } from "../../files/yaml-values.ts";
import { CommentScanner } from "./comment-scanner.ts";
import { type Entry, noComments, spellingOf } from "./entry.ts";

/** A document as entries, and the stretch of the text that they account for. */
export interface Outline {
  readonly root: Entry;
  readonly start: number;
  readonly end: number;
  /** The rest of the last line and the blank lines after it, which a block scalar at the end would take in. */
  readonly tail: string;
}

class Outliner {
  readonly scanner: CommentScanner;
  readonly #text: string;
  readonly #values: YamlDocument["values"];
  readonly #anchors = new Map<string, Entry>();

  constructor(text: string, { root, values }: YamlDocument) {
    this.#text = text;
    this.#values = values;
    this.scanner = new CommentScanner(text, root.range[0]);
  }

  begin(name: Step, node: ParsedNode | null, offset: number, parent?: Entry): Entry {
    // Within a line of a flow collection no column is needed, and on one long line the search would be quadratic.
    const sameLine = parent?.form === "flow" && !this.#text.slice(this.scanner.cursor, offset).includes("\n");
    const column = sameLine ? parent.column : offset - this.#text.lastIndexOf("\n", offset) - 1;
    const value = (node && this.#values.get(node)) ?? null;
    const parts = { gap: " ", form: "scalar" as const, text: "", children: [], merges: [] };
    const entry: Entry = { name, value, offset, column, ...parts, ...noComments() };
    this.scanner.advance(offset, entry);
    return entry;
  }

  fill(entry: Entry, node: ParsedNode | null): void {
    if (node && isAlias(node)) {
      const target = this.#anchors.get(node.source);
      this.#takeText(entry, node);
      const { form, text, tag, children } = target ? spellingOf(target, entry.offset) : { ...entry, text: "" };
      // Comments inside brackets, and the indentation of further lines, belong to the anchor's place.
      Object.assign(entry, { alias: node.source, form, tag, children, text: text.includes("\n") ? "" : text });
    } else if (node) {
      entry.anchor = node.anchor;
      entry.tag = node.tag?.replace("tag:yaml.org,2002:", "!!");
      if (node.anchor) this.#anchors.set(node.anchor, entry);
      if (isScalar(node)) this.#scalar(entry, node);
      else this.#collection(entry, node);
    }
    this.scanner.close(entry);
  }

  #takeText(entry: Entry, { range: [start, end] }: ParsedNode): void {
    const gap = this.scanner.advance(start, entry).replace(/^\s*:/, "");
    if (/^\s+$/.test(gap) && gap.indexOf("\n") === gap.lastIndexOf("\n")) entry.gap = gap.replace(/^[ \t]+\n/, "\n");
    entry.text = this.#text.slice(start, end);
    this.scanner.cursor = end;
  }

  #scalar(entry: Entry, node: Scalar.Parsed): void {
    if (node.range[0] === node.range[1]) return;
    this.#takeText(entry, node);
    const [line, header = "", rest = ""] = /^([|>][-+\d]*)([^\n]*)/.exec(entry.text) ?? [];
    if (line === undefined) return;
    const body = entry.text.slice(line.length).replace(header.includes("+") ? /\n$/ : /(?<!\n)\n+$/, "");
    entry.text = header + body;
    if (entry.beside.includes("#")) entry.above.push({ shift: 0, text: entry.beside.trim() });
    entry.beside = rest;
    this.scanner.leaveBlockScalar(node.range[0] + line.length + body.length);
  }

  #collection(entry: Entry, node: YAMLMap.Parsed | YAMLSeq.Parsed): void {
    const [start, end] = node.range;
    // A pair in a flow list, as in `[a: b]`, is a map without brackets.
    const bracketed = node.flow === true && "[{".includes(this.#text[start] as string);
    entry.form = node.flow ? "flow" : "block";
    if (bracketed) {
      this.#takeText(entry, node);
      this.scanner.enterBrackets(start + 1);
    }
    if (isMap(node)) this.#fields(entry, node);
    else this.#items(entry, node);
    if (bracketed) this.scanner.leaveBrackets(end, entry);
    const first = entry.merges[0] ?? entry.children[0];
    if (first && !node.flow && this.#text.slice(entry.offset, first.offset).includes("\n")) entry.gap = "\n";
  }

  #items(list: Entry, { items, flow }: YAMLSeq.Parsed): void {
    for (const [index, item] of items.entries()) {
      const entry = this.begin(index, item, flow ? item.range[0] : this.scanner.nextDash(), list);
      if (!flow) this.scanner.cursor++;
      this.fill(entry, item);
      list.children.push(entry);
    }
  }

  #fields(map: Entry, { items }: YAMLMap.Parsed): void {
    const fields = new Map<Step, Entry>();
    for (const { key, value } of items) {
      const merge = isMergeKey(key);
      const entry = this.begin(merge ? "<<" : String(this.#values.get(key)), value, key.range[0], map);
      const written = this.#text.slice(key.range[0], key.range[1]);
      if (isScalar(key) && !key.tag && !written.includes("\n") && written.length < 1000) entry.key = written;
      this.scanner.cursor = key.range[1];
      this.fill(entry, value);
      if (!merge) {
        fields.delete(entry.name);
        fields.set(entry.name, entry);
        continue;
      }
      map.merges.push(entry);
      for (const merged of Array.isArray(entry.value) ? entry.children : [entry]) {
        for (const field of merged.children.filter(({ name }) => !fields.has(name))) {
          fields.set(field.name, { ...spellingOf(field, entry.offset), inherited: true });
        }
      }
    }
    map.children = [...fields.values()];
  }
}

/** Needs a document that was parsed with the values of its nodes. */
export function outline(text: string, document: YamlDocument): Outline {
  const [offset] = document.root.range;
  const outliner = new Outliner(text, document);
  const root = outliner.begin("", document.root, offset);
  outliner.fill(root, document.root);
  const block = root.form === "block";
  if (block) outliner.scanner.finish();
  const end = outliner.scanner.cursor;
  const [tail = ""] = /^[^\n]*(?:\s*\n)?/.exec(text.slice(end)) ?? [];
  return { root, start: block ? offset - root.column : offset, end, tail };
}

import { Lexer } from "yaml";

type Step = (this: Internals) => Generator<string, unknown>;
type Internals = { indentNext: number } & Record<"parseFlowCollection" | "parseQuotedScalar", Step>;

/**
 * A lexer that, like kubectl, does not care how far the lines inside brackets and quotes are indented.
 * The library has no option for that, so this wraps two private methods, and package.json pins its exact version.
 */
export class KubectlLexer extends Lexer {}

const internals = KubectlLexer.prototype as unknown as Internals;
for (const name of ["parseFlowCollection", "parseQuotedScalar"] as const) {
  const strict = internals[name];
  internals[name] = function* () {
    const { indentNext } = this;
    this.indentNext = 0;
    const next = yield* strict.call(this);
    this.indentNext = indentNext;
    return next;
  };
}

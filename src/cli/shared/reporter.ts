import type { ObjectProgress, StepProgress } from "../../compare/concurrently.ts";
import { print, say } from "../output.ts";
import { startProgress } from "../progress.ts";

/** Up to so many CRDs, each gets its lines in a report. More get a summary, and lines only where they need attention. */
const FEW = 10;
const REPEATS = 3;

/** How to print the results of a command, one for each CRD. */
export interface ResultFormat<T> {
  describe(result: T): string;
  /** Results with the same label are counted together in the summary. */
  label(result: T): string;
  needsAttention(result: T): boolean;
}

/** What a command says while it works on the CRDs of a function. All but results goes to standard error. */
export class Reporter {
  readonly #line = startProgress();
  /** Whether each CRD gets its lines. */
  readonly few: boolean;
  readonly #json: boolean;
  readonly #warnings = new Map<string, number>();

  constructor(crds: number, { json }: { readonly json: boolean }) {
    this.few = crds <= FEW;
    this.#json = json;
  }

  readonly say = (message: string): void => {
    this.#line.clear();
    say(message);
  };

  /** A warning that holds for many CRDs is printed for the first few. It starts with the CRD's name and a colon. */
  readonly warn = (message: string): void => {
    const text = message.replace(/^\S+: /, "");
    const count = (this.#warnings.get(text) ?? 0) + 1;
    this.#warnings.set(text, count);
    if (this.few || count <= REPEATS) this.say(`warning: ${message}`);
    else if (count === REPEATS + 1) this.say(`warning: more CRDs: ${text}`);
  };

  readonly step: StepProgress = (doing) => (done, total) => {
    if (total > 1) this.#line.update(`${doing}: ${done} of ${total}`);
  };

  readonly progress: ObjectProgress = (name, done, total) => {
    const text = `${name}: ${done}${total === undefined ? "" : ` of ${total}`} objects`;
    if (done > 0 && done === total && this.few) this.say(text);
    else if (done > 0) this.#line.update(text);
  };

  /** A result. With `--json`, standard output is kept for the JSON. */
  readonly print = (text: string): void => {
    this.#line.clear();
    (this.#json ? say : print)(text);
  };

  /** Runs work that shows progress, and takes the live line away whatever happens. */
  during<T>(work: Promise<T>): Promise<T> {
    return work.finally(() => this.#line.clear());
  }

  /** Prints the results, also those that came before a failure. */
  async results<T>(results: AsyncIterable<T>, { describe, label, needsAttention }: ResultFormat<T>): Promise<T[]> {
    const all: T[] = [];
    try {
      for await (const result of results) {
        all.push(result);
        if (this.few) this.print(describe(result));
        else this.#line.update(`${all.length} CRDs done`);
      }
    } finally {
      this.#line.clear();
      if (!this.few && all.length > 0) {
        const labels = all.map(label);
        const counts = [...new Set(labels)].map((each) => `${labels.filter((one) => one === each).length} ${each}`);
        this.print(
          [`${all.length} CRDs: ${counts.join(", ")}`, ...all.filter(needsAttention).map(describe)].join("\n"),
        );
      }
    }
    return all;
  }
}

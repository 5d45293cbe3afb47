import type { CrdFile } from "../../files/crds.ts";
import type { Draft } from "../../scaffold/draft.ts";
import type { ExistingConversion } from "../../scaffold/existing-function.ts";
import type { Learned } from "../../scaffold/learn/learn.ts";
import type { Plan } from "../../scaffold/plan.ts";
import { command, type FlagValues, integerFlag, UsageError } from "../command.ts";
import { print, say, shellQuote, write } from "../output.ts";
import { type Progress, startProgress } from "../progress.ts";
import { directFlags, directOptions } from "../shared/cluster.ts";
import { openCrds } from "../shared/function.ts";

const flags = {
  out: { value: "DIR", required: true, help: "the function's folder; no file of yours in it is overwritten" },
  "dry-run": { help: "print the rules and write nothing; for an existing function, only those that it lacks" },
  against: { value: "URL", help: "learn the rules from this running conversion webhook" },
  "ca-file": { value: "F", help: "the CA of that URL, as PEM (default: this machine's roots)" },
  via: directFlags.via,
  "max-calls": { value: "N", help: "the most calls to that URL (default: 20000 for each CRD)" },
} as const;

type Given = FlagValues<typeof flags>;

function checkCombination(given: Given): void {
  const { against } = given;
  const stray = (["ca-file", "via", "max-calls"] as const).find((name) => given[name] !== undefined);
  if (against === undefined && stray) throw new UsageError(`--${stray} goes only with --against URL.`);
  if (against !== undefined && !(/^https?:\/\//.test(against) && URL.canParse(against))) {
    throw new UsageError("--against takes the http or https URL of a conversion webhook.");
  }
}

/** What the webhook teaches about each CRD, by its name. */
async function learnAll(
  crds: readonly CrdFile[],
  existing: readonly ExistingConversion[],
  { against: url = "", "ca-file": caFile, via, "max-calls": most }: Given,
  progress: Progress,
): Promise<Map<string, Learned>> {
  const { DirectClient } = await import("../../compare/direct-client.ts");
  const { parseCertificates } = await import("../../install/certificates.ts");
  const { readText } = await import("../../files/read.ts");
  const { learnKinds } = await import("../../scaffold/learn/kinds.ts");
  const endpoint = { url, ca: caFile && parseCertificates(readText(caFile), caFile).pem };
  const client = new DirectClient(endpoint, directOptions({ via, "skip-direct": false }));
  const maxCalls = integerFlag("max-calls", most ?? String(20_000 * crds.length), 1, 1e9);
  const warn = (message: string): void => {
    progress.clear();
    say(`warning: ${message}`);
  };
  return learnKinds(crds, existing, client, { maxCalls, warn, onProgress: progress.update });
}

/** For the function in `out`, if `adding`, the plan has only what that lacks. */
async function makePlan(crds: readonly CrdFile[], given: Given, adding: boolean, progress: Progress): Promise<Plan> {
  const { planFunction } = await import("../../scaffold/plan.ts");
  const { readExistingFunction } = await import("../../scaffold/existing-function.ts");
  const onKind = (index: number): void =>
    progress.update(`comparing the versions of kind ${index + 1} of ${crds.length}`);
  const plan = async (existing: readonly ExistingConversion[]): Promise<Plan> => {
    const learned = given.against === undefined ? undefined : await learnAll(crds, existing, given, progress);
    return planFunction(crds, given.out, { existing, learned, onKind });
  };
  if (!adding) return plan([]);
  if (given.against !== undefined) return plan(await readExistingFunction(given.out));
  try {
    return await plan(await readExistingFunction(given.out));
  } catch (error) {
    const fresh = await plan([]);
    say(`warning: this draft does not take the rules in ${given.out} into account: ${(error as Error).message}`);
    return fresh;
  }
}

async function report(drafts: readonly Draft[]): Promise<void> {
  const { describeAgreement } = await import("../../scaffold/learn/agreement.ts");
  const tally = (some: readonly Draft[], verb: string): string => {
    const proposals = some.flatMap(({ links }) => links).flatMap((link) => link.proposals);
    const active = proposals.filter((one) => one.active).length;
    const kinds = some.length === 1 ? some[0]?.crd.kind : `${some.length} kinds`;
    return `${kinds}: ${active} ${verb}, ${proposals.length - active} suggested`;
  };
  if (!drafts.some(({ learned }) => learned)) return say(tally(drafts, "implied"));
  for (const draft of drafts) {
    if (!draft.learned) continue;
    const { links, notes, agreement } = draft.learned;
    const open = [...notes, ...links.flatMap((link) => link.notes)].length;
    say(`${tally([draft], "learned")}, ${open} left to you in comments. ${describeAgreement(agreement)}`);
    for (const name of agreement.annotations) {
      say(`warning: the webhook keeps hidden fields in ${JSON.stringify(name)}, which these rules do not read.`);
    }
  }
}

export default command({
  args: ["CRD..."],
  flags,
  example: "crdshift scaffold config/crd --out functions/operator",
  async run(paths, given): Promise<number> {
    checkCombination(given);
    const { isFunctionFolder } = await import("../../function/locate.ts");
    const { writeAtomically } = await import("../../files/write.ts");
    const { out, against, "dry-run": dryRun } = given;
    const crds = await openCrds(paths);
    const adding = (dryRun || against !== undefined) && isFunctionFolder(out);
    const progress = startProgress();
    const { drafts, rules, files, obstacles } = await makePlan(crds, given, adding, progress).finally(progress.clear);
    if (dryRun || adding) {
      const shown = [...rules].map(([path, source]) =>
        rules.size > 1 ? `// ${JSON.stringify(path)}\n${source}` : source,
      );
      write(shown.join("\n"));
      if (against !== undefined) await report(drafts);
      if (drafts.every(({ complete }) => complete)) {
        say(`Nothing to add: ${out} has every link and rule that scaffold finds.`);
      } else if (!dryRun) say(`Nothing was written, since ${out} holds a function. Add to it what you want of this.`);
      return 0;
    }
    if (obstacles.length > 0) {
      throw new Error(
        `Nothing was written, since scaffold never overwrites what already exists: ${obstacles.join(", ")}. ` +
          'Choose another --out, see the rules that it lacks with --dry-run, or renew only the modules with "crdshift generate".',
      );
    }
    writeAtomically(files);
    for (const file of files.keys()) print(file);
    await report(drafts);
    const where = rules.size > 1 ? "each kind's file" : "index.ts";
    say(`Next: review the rules in ${where}, then run "crdshift check ${shellQuote(out)}".`);
    return 0;
  },
});

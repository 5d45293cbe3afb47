import type { CrdFile } from "../../files/crds.ts";
import type { Draft } from "../../scaffold/draft.ts";
import type { OnKind, Plan } from "../../scaffold/plan.ts";
import { command } from "../command.ts";
import { print, say, write } from "../output.ts";
import { startProgress } from "../progress.ts";
import { openCrds } from "../shared/function.ts";

function tally(drafts: readonly Draft[]): string {
  const proposals = drafts.flatMap(({ links }) => links).flatMap((link) => link.proposals);
  const implied = proposals.filter(({ active }) => active).length;
  const kinds = drafts.length === 1 ? drafts[0]?.crd.kind : `${drafts.length} kinds`;
  return `${kinds}: ${implied} implied, ${proposals.length - implied} suggested`;
}

/** The plan for what a function lacks, or for a new one if the folder holds none that can be read. */
async function planAdditions(crds: readonly CrdFile[], out: string, onKind: OnKind): Promise<Plan> {
  const { planFunction } = await import("../../scaffold/plan.ts");
  const { readExistingFunction } = await import("../../scaffold/existing-function.ts");
  const { isFunctionFolder } = await import("../../function/locate.ts");
  if (!isFunctionFolder(out)) return planFunction(crds, out, { onKind });
  try {
    return planFunction(crds, out, { existing: await readExistingFunction(out), onKind });
  } catch (error) {
    const plan = planFunction(crds, out, { onKind });
    say(`warning: this draft does not take the rules in ${out} into account: ${(error as Error).message}`);
    return plan;
  }
}

export default command({
  args: ["CRD..."],
  flags: {
    out: { value: "DIR", required: true, help: "the function's folder; no file of yours in it is overwritten" },
    "dry-run": { help: "print the rules and write nothing; for an existing function, only those that it lacks" },
  },
  example: "crdshift scaffold config/crd/bases/example.com_widgets.yaml --out functions/widgets",
  async run(paths, { out, "dry-run": dryRun }): Promise<number> {
    const { planFunction } = await import("../../scaffold/plan.ts");
    const { writeAtomically } = await import("../../files/write.ts");
    const crds = await openCrds(paths);
    const progress = startProgress();
    const plan = async (): Promise<Plan> => {
      const onKind = (index: number): void =>
        progress.update(`comparing the versions of kind ${index + 1} of ${crds.length}`);
      return dryRun ? planAdditions(crds, out, onKind) : planFunction(crds, out, { onKind });
    };
    const { drafts, rules, files, obstacles } = await plan().finally(progress.clear);
    if (dryRun) {
      const shown = [...rules].map(([path, source]) =>
        rules.size > 1 ? `// ${JSON.stringify(path)}\n${source}` : source,
      );
      write(shown.join("\n"));
      if (drafts.every(({ complete }) => complete))
        say(`Nothing to add: ${out} has every link and rule that scaffold finds.`);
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
    say(tally(drafts));
    const where = rules.size > 1 ? "each kind's file" : "index.ts";
    say(`Next: review the rules in ${where}, then run "crdshift check ${out}".`);
    return 0;
  },
});

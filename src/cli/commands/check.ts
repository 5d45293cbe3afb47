import { command, integerFlag } from "../command.ts";
import { print, printJson, say } from "../output.ts";
import { startProgress } from "../progress.ts";
import { functionFlags, openFunction } from "../shared/function.ts";

export default command({
  args: ["FUNCTION"],
  flags: {
    runs: {
      value: "N",
      help: "whole objects, and as many partial ones, for each pair of versions (default: 500; with hooks, 20)",
    },
    seed: { value: "S", help: "the whole number from which the objects are generated (default: 1)" },
    strict: { help: "fail on warnings too" },
    accept: { help: "record the tables and warnings in FUNCTION/accepted.yaml; later checks fail on any difference" },
    json: { help: "print the report as JSON" },
    ...functionFlags,
  },
  example: "crdshift check functions/widgets --strict",
  async run([path], flags) {
    const options = {
      runs: flags.runs === undefined ? undefined : integerFlag("runs", flags.runs, 1),
      seed: flags.seed === undefined ? undefined : integerFlag("seed", flags.seed, -Number.MAX_SAFE_INTEGER),
      strict: flags.strict,
      crds: flags.crds,
      accept: flags.accept,
      someKinds: flags.kind.length > 0,
    };
    const { runCheck, staleReport } = await import("../../check/check.ts");
    const { formatReport } = await import("../../check/print.ts");
    const report = await openFunction(path, flags).then(
      async (loaded) => {
        const { update, clear } = startProgress();
        const result = await runCheck(loaded, { ...options, onProgress: update }).finally(clear);
        const usual = options.runs === undefined && options.seed === undefined;
        if (result.ok && usual) await (await import("../../check/gate.ts")).rememberPass(loaded);
        return result;
      },
      (error) => staleReport(error, options),
    );
    if (flags.json) printJson(report);
    else print(formatReport(report).trimEnd());
    if (flags.accept) {
      const written = `Wrote ${report.accepted?.file}. Review it, and commit it.`;
      say(report.ok ? written : "Nothing was written, since errors cannot be accepted.");
    }
    return report.ok ? 0 : 1;
  },
});

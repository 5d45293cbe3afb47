import { stringifyJson } from "../../core/json/text.ts";
import { command, integerFlag } from "../command.ts";
import { functionFlags, openFunction } from "../shared/function.ts";

export default command({
  summary: "Accounts for every schema difference, and tests the laws on generated objects",
  args: ["FUNCTION"],
  flags: {
    runs: {
      value: "N",
      help: "whole objects, and as many partial ones, for each pair of versions (default: 500; with hooks, 20)",
    },
    seed: { value: "S", help: "the whole number from which the objects are generated (default: 1)" },
    strict: { help: "fail on warnings too" },
    json: { help: "print the report as JSON" },
    ...functionFlags,
  },
  example: "crdshift check functions/users --strict",
  async run([path], flags) {
    const options = {
      runs: flags.runs === undefined ? undefined : integerFlag("runs", flags.runs, 1),
      seed: flags.seed === undefined ? undefined : integerFlag("seed", flags.seed, -Number.MAX_SAFE_INTEGER),
      strict: flags.strict,
    };
    const { check, staleReport } = await import("../../authoring/check/check.ts");
    const { formatReport } = await import("../../authoring/check/print.ts");
    // What a custom function prints is no part of the report.
    const { write } = process.stdout;
    process.stdout.write = process.stderr.write.bind(process.stderr);
    const report = await openFunction(path, flags)
      .then(
        (loaded) => check(loaded, options),
        (error) => staleReport(error, options),
      )
      .finally(() => {
        process.stdout.write = write;
      });
    process.stdout.write(flags.json ? `${stringifyJson(report, 2)}\n` : formatReport(report));
    return report.ok ? 0 : 1;
  },
});

import type { KindReport } from "../../cluster/inspect/report.ts";
import type { Other } from "../../compare/against.ts";
import type { Conversion } from "../../core/convert/types.ts";
import type { LoadedFunction } from "../../function/load.ts";
import { command, type FlagValues, integerFlag, UsageError } from "../command.ts";
import { print, printJson } from "../output.ts";
import { directFlags, directOptions, ignoreAnnotationFlag } from "../shared/cluster.ts";
import { type ClusterReport, fleetFlags, reportOnFleet } from "../shared/fleet.ts";
import { functionFlags, openFunction } from "../shared/function.ts";
import { Reporter } from "../shared/reporter.ts";

const flags = {
  against: { value: "URL|FUNCTION", help: "any conversion webhook, or another function (default: the cluster)" },
  "ca-file": { value: "F", help: "the CA of that URL, as PEM (default: this machine's roots)" },
  via: directFlags.via,
  runs: { value: "N", help: "without FILE: objects to generate for each version (default: 200)" },
  seed: { value: "N", help: "without FILE: which objects are generated (default: 1)" },
  "show-values": { help: "print an example of each difference, which may hold secrets" },
  ...ignoreAnnotationFlag,
  ...fleetFlags,
  ...functionFlags,
} as const;

type Given = FlagValues<typeof flags>;

const IS_URL = /^[a-z][a-z0-9+.-]*:\/\//i;

function checkCombination(files: readonly string[], given: Given): void {
  const { against } = given;
  const refuse = (names: readonly (keyof Given)[], reason: string): void => {
    const name = names.find((each) => String(given[each] ?? "") !== "");
    if (name) throw new UsageError(`--${name} ${reason}.`);
  };
  if (against === undefined && files.length > 0) throw new UsageError("FILE goes only with --against.");
  if (against !== undefined) refuse(["context", "kubeconfig"], "names a cluster, and --against takes its place");
  if (!IS_URL.test(against ?? "")) refuse(["ca-file", "via"], "goes only with --against URL");
  else if (!/^https?:/.test(against ?? "") || !URL.canParse(against ?? ""))
    throw new UsageError("--against takes an http or https URL, or a function's folder.");
  if (against === undefined || files.length > 0) refuse(["runs", "seed"], "goes only with --against, without FILE");
}

/** The other side: its name for the report, its converter for each of our kinds, and the kinds that only it has. */
interface OtherSide {
  readonly name: string;
  of(conversion: Conversion): Other | undefined;
  readonly extra: readonly string[];
}

async function openWebhook(url: string, { "ca-file": caFile, via }: Given): Promise<OtherSide> {
  const { remoteConverter } = await import("../../compare/converter.ts");
  const { DirectClient, describeEndpoint } = await import("../../compare/direct-client.ts");
  const { parseCertificates } = await import("../../install/certificates.ts");
  const { readText } = await import("../../files/read.ts");
  const endpoint = { url, ca: caFile && parseCertificates(readText(caFile), caFile).pem };
  const direct = new DirectClient(endpoint, directOptions({ via, "skip-direct": false }));
  return {
    name: describeEndpoint(endpoint),
    of: ({ group, versions }) => ({ convert: remoteConverter(direct, group), versions }),
    extra: [],
  };
}

async function openOtherFunction(path: string, ours: LoadedFunction, { kind }: Given): Promise<OtherSide> {
  const { localConverter } = await import("../../compare/converter.ts");
  const theirs = new Map((await openFunction(path, {})).conversions.map((each) => [each.crd.name, each]));
  const names = ours.conversions.map(({ crd }) => crd.name);
  return {
    name: path,
    of({ crd }) {
      const conversion = theirs.get(crd.name);
      return (
        conversion && { convert: localConverter(conversion), versions: conversion.versions, schema: conversion.schema }
      );
    },
    extra: kind.length > 0 ? [] : [...theirs.keys()].filter((name) => !names.includes(name)),
  };
}

export default command({
  args: ["FUNCTION", "[FILE...]"],
  flags,
  example: "crdshift diff functions/widgets --context production",
  async run([path, ...files], given) {
    checkCombination(files, given);
    const { against } = given;
    const runs = integerFlag("runs", given.runs ?? "200", 1, 100_000);
    const seed = integerFlag("seed", given.seed ?? "1", 0, 2 ** 31 - 1);
    const loaded = await openFunction(path, given, { requireCrds: against === undefined });
    const { concurrently } = await import("../../compare/concurrently.ts");
    const { describeDiff, diffAgainst, differs, diffWithCluster, uncompared } = await import(
      "../../cluster/inspect/diff.ts"
    );
    const reporter = new Reporter(loaded.conversions.length, given);
    const options = { ...reporter, showValues: given["show-values"], ignoreAnnotations: given["ignore-annotation"] };
    const report = (crds: KindReport[], other: string): ClusterReport => ({
      ok: !crds.some(differs),
      json: { crds },
      text: describeDiff(crds, other),
    });
    const count = reporter.step("comparing kinds");

    if (against === undefined) {
      return reportOnFleet(given, async (client) => {
        const crds = concurrently(
          loaded.conversions,
          (kind) => diffWithCluster(client, kind, loaded.manifestOf(kind), options),
          count,
        );
        return report(await reporter.during(crds), `context "${client.context.name}"`);
      });
    }
    const { fileInputs, generatedInputs } = await import("../../compare/inputs.ts");
    const inFiles = files.length > 0 ? fileInputs(loaded.conversions, files, reporter.warn) : undefined;
    const side = await (IS_URL.test(against) ? openWebhook(against, given) : openOtherFunction(against, loaded, given));
    const compare = async (conversion: Conversion): Promise<KindReport> => {
      const other = side.of(conversion);
      if (!other) return uncompared(conversion.crd.name, "note", "The other function does not have this kind.");
      const inputs =
        inFiles?.get(conversion) ??
        generatedInputs(conversion, loaded.manifestOf(conversion), { runs, seed, modest: IS_URL.test(against) });
      return diffAgainst(conversion, other, inputs, options);
    };
    const crds = await reporter.during(concurrently(loaded.conversions, compare, count));
    const gone = side.extra.map((name) => uncompared(name, "warning", "This function does not have this kind."));
    const { ok, json, text } = report([...crds, ...gone], side.name);
    if (given.json) printJson({ ok, against: side.name, ...json });
    else print(text);
    return ok ? 0 : 1;
  },
});

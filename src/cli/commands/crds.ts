import { command, UsageError } from "../command.ts";
import { say, write } from "../output.ts";
import {
  admissionChoice,
  admissionFlags,
  clusterNameFlag,
  endpointFlags,
  namesEndpoint,
  openEndpoint,
} from "../shared/endpoint.ts";
import { functionFlags, openFunction, requireChecked, skipCheckFlag } from "../shared/function.ts";

export default command({
  args: ["FUNCTION"],
  flags: {
    ...endpointFlags,
    ...clusterNameFlag,
    "inject-ca-from": { value: "NAMESPACE/NAME", help: "have cert-manager inject the CA of this Certificate" },
    ...admissionFlags,
    format: {
      value: "FORMAT",
      short: "o",
      choices: ["yaml", "json", "kustomize", "helm", "admission"],
      help: "whole CRDs (default: yaml), patches, templates whose URL is a value, or only the objects of admission",
    },
    ...skipCheckFlag,
    ...functionFlags,
  },
  example: "crdshift crds functions/widgets --outputs-file outputs.json > crds.yaml",
  async run([path], flags) {
    const { format = "yaml", "inject-ca-from": injectCaFrom } = flags;
    if (injectCaFrom !== undefined && !/^[a-z0-9-]+\/[a-z0-9.-]+$/.test(injectCaFrom)) {
      throw new UsageError(`--inject-ca-from takes NAMESPACE/NAME, not ${JSON.stringify(injectCaFrom)}.`);
    }
    if (injectCaFrom && (flags["ca-file"] || flags.trust)) {
      throw new UsageError("--inject-ca-from supplies the CA, so it goes with neither --ca-file nor --trust.");
    }
    const choice = admissionChoice(flags);
    if (format === "admission" && !choice.admission) throw new UsageError("That format is empty with --no-admission.");
    const { printCrds, wiringWarnings } = await import("../../install/crds/print.ts");
    const loaded = await openFunction(path, flags, { requireCrds: true });
    const leftToValues = format === "helm" && !namesEndpoint(flags);
    const endpoint = leftToValues
      ? undefined
      : await openEndpoint(injectCaFrom ? { ...flags, trust: "system" } : flags, loaded.name);
    const wiring = { endpoint, injectCaFrom, ...choice };
    const text = printCrds(loaded.manifests(), wiring, format, loaded.name);
    await requireChecked(loaded, flags);
    for (const warning of wiringWarnings(loaded.manifests(), wiring)) say(`warning: ${warning}`);
    write(text);
    return 0;
  },
});

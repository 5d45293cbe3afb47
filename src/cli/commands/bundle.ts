import type { KubernetesOptions } from "../../function/targets/kubernetes.ts";
import { isDnsLabel } from "../../install/endpoint.ts";
import { command, type FlagValues, UsageError } from "../command.ts";
import { print, say, shellQuote } from "../output.ts";
import { overrideFlags } from "../shared/cluster.ts";
import { admissionFlags, clusterNameFlag, endpointFlags, openEndpoint } from "../shared/endpoint.ts";
import { functionFlags, openFunction, requireChecked, skipCheckFlag } from "../shared/function.ts";

const imageFlags = {
  image: {
    value: "IMAGE",
    help: "kubernetes, job: the image to build and run; without a tag it gets the bundle's digest",
  },
  namespace: { value: "NAME", help: "kubernetes, job: the namespace of the objects" },
} as const;

const kubernetesFlags = {
  ...imageFlags,
  "cert-manager": { help: "kubernetes: add a cert-manager Certificate, with a CA of its own" },
  issuer: { value: "[ClusterIssuer/]NAME", help: "kubernetes: add a cert-manager Certificate from this issuer" },
} as const;

/** These go on to the job's `wire`. */
const wireSwitches = { ...overrideFlags, "no-admission": admissionFlags["no-admission"] };

const jobFlags = {
  ...{ ...endpointFlags, ...clusterNameFlag, ...wireSwitches },
  "may-list-all": { help: "job: let the check list every kind, Secrets too, as a release that ends a version needs" },
  "skip-direct": { help: "do not call the function from the job's pods, because only the API server can reach it" },
} as const;

const FLAGS_OF_TARGETS = { kubernetes: kubernetesFlags, job: { ...imageFlags, ...jobFlags } };

function refuseMisplaced(target: string, flags: Readonly<Record<string, unknown>>): void {
  for (const name of Object.keys(flags).filter((name) => flags[name])) {
    const takers = Object.entries(FLAGS_OF_TARGETS).flatMap(([taker, own]) => (name in own ? taker : []));
    if (takers.length > 0 && !takers.includes(target)) {
      throw new UsageError(`--${name} goes only with --target ${takers.join(" or ")}.`);
    }
  }
}

function kubernetesOptions(flags: FlagValues<typeof kubernetesFlags>): KubernetesOptions {
  const { image, namespace } = flags;
  if (image !== undefined && !/^[a-z0-9][\w.:/@-]*$/i.test(image)) {
    throw new UsageError(`--image takes a reference such as registry.example.com/users, not ${JSON.stringify(image)}.`);
  }
  if (namespace !== undefined && !isDnsLabel(namespace)) {
    throw new UsageError(`--namespace takes lower-case letters, digits and hyphens, not ${JSON.stringify(namespace)}.`);
  }
  const [, kind, name] = /^(?:(Issuer|ClusterIssuer)\/)?([a-z0-9.-]+)$/.exec(flags.issuer ?? "") ?? [];
  if (flags.issuer !== undefined && !name) {
    throw new UsageError(`--issuer takes NAME or ClusterIssuer/NAME, not ${JSON.stringify(flags.issuer)}.`);
  }
  const issuer = name ? ({ kind: kind === "ClusterIssuer" ? kind : "Issuer", name } as const) : undefined;
  return { image, namespace, issuer, certManager: flags["cert-manager"] };
}

function report(out: string, { files, warnings }: { files: string[]; warnings: string[] }): void {
  for (const warning of warnings) say(`warning: ${warning}`);
  say(`Wrote to ${out}: ${[...new Set(files.map((file) => file.replace(/\/.*/, "/")))].join(", ")}`);
}

export default command({
  args: ["FUNCTION"],
  flags: {
    target: {
      value: "TARGET",
      required: true,
      choices: ["lambda", "node", "cloudrun", "kubernetes", "job"],
      help: "where it will run; a job runs the checks of wire in a cluster, and takes its flags for the endpoint",
    },
    out: { value: "DIR", required: true, help: "the folder to write" },
    // A bundle is the whole function, so it takes no --kind.
    crds: functionFlags.crds,
    ...skipCheckFlag,
    ...kubernetesFlags,
    ...jobFlags,
  },
  example: "crdshift bundle functions/widgets --target cloudrun --out build/widgets",
  async run([functionPath], flags) {
    const { target, out: outDir } = flags;
    refuseMisplaced(target, flags);
    const options = kubernetesOptions(flags);
    const loaded = await openFunction(functionPath, flags, { requireCrds: true });
    const endpoint = target === "job" ? await openEndpoint(flags, loaded.name) : undefined;
    if (endpoint?.service && !endpoint.ca && !flags["skip-direct"]) {
      throw new UsageError("The job cannot call a Service without its CA. Give --ca-file, or --skip-direct.");
    }
    await requireChecked(loaded, flags);

    if (target === "lambda" || target === "node") {
      const { bundleFunction } = await import("../../function/bundle.ts");
      report(outDir, await bundleFunction(loaded, { runtime: target, outDir }));
      return 0;
    }
    const { bundleContainer } = await import("../../function/targets/container.ts");
    const { cloudRun } = await import("../../function/targets/cloud-run.ts");
    const { kubernetes } = await import("../../function/targets/kubernetes.ts");
    const { job, JOB_CA_FILE } = await import("../../install/job.ts");
    const place = { functionPath, outDir };
    const overrides = Object.keys(wireSwitches).flatMap((name) => (Reflect.get(flags, name) ? `--${name}` : []));
    const settings = {
      ...options,
      overrides,
      crds: loaded.manifests(),
      skipDirect: flags["skip-direct"],
      mayListAll: flags["may-list-all"],
    };
    const written = await (endpoint
      ? bundleContainer(loaded, place, (bundle) => job(bundle, { ...settings, endpoint }), {
          runtime: "job",
          more: new Map(endpoint.ca ? [[JOB_CA_FILE, { content: endpoint.ca }]] : []),
        })
      : bundleContainer(loaded, place, target === "cloudrun" ? cloudRun : (bundle) => kubernetes(bundle, options)));
    report(outDir, written);
    say("Deploy it with:");
    for (const words of written.commands) print(words.map(shellQuote).join(" "));
    say([`Then: ${written.next.map(shellQuote).join(" ")}`, ...written.notes].join("\n"));
    return 0;
  },
});

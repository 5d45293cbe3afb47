import type { KubernetesOptions } from "../../function/targets/kubernetes.ts";
import { isDnsLabel } from "../../install/endpoint.ts";
import { command, type FlagValues, UsageError } from "../command.ts";
import { print, say, shellQuote } from "../output.ts";
import { functionFlags, openFunction } from "../shared/function.ts";

const kubernetesFlags = {
  image: { value: "IMAGE", help: "kubernetes: the image to build and run; without a tag it gets the bundle's digest" },
  namespace: { value: "NAME", help: "kubernetes: the namespace of the objects" },
  "cert-manager": { help: "kubernetes: add a cert-manager Certificate, with a CA of its own" },
  issuer: { value: "[ClusterIssuer/]NAME", help: "kubernetes: add a cert-manager Certificate from this issuer" },
} as const;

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
      choices: ["lambda", "node", "cloudrun", "kubernetes"],
      help: "where it will run",
    },
    out: { value: "DIR", required: true, help: "the folder to write" },
    // A bundle is the whole function, so it takes no --kind.
    crds: functionFlags.crds,
    ...kubernetesFlags,
  },
  example: "crdshift bundle functions/users --target cloudrun --out build/users",
  async run([functionPath], flags) {
    const { target, out: outDir } = flags;
    const misplaced = Object.keys(kubernetesFlags).find((name) => flags[name as keyof typeof kubernetesFlags]);
    if (misplaced && target !== "kubernetes")
      throw new UsageError(`--${misplaced} goes only with --target kubernetes.`);
    const options = kubernetesOptions(flags);
    const loaded = await openFunction(functionPath, flags, { requireCrds: true });

    if (target === "lambda" || target === "node") {
      const { bundleFunction } = await import("../../function/bundle.ts");
      report(outDir, await bundleFunction(loaded, { runtime: target, outDir }));
      return 0;
    }
    const { bundleContainer } = await import("../../function/targets/container.ts");
    const { cloudRun } = await import("../../function/targets/cloud-run.ts");
    const { kubernetes } = await import("../../function/targets/kubernetes.ts");
    const written = await bundleContainer(loaded, { functionPath, outDir }, (bundle) =>
      target === "cloudrun" ? cloudRun(bundle) : kubernetes(bundle, options),
    );
    report(outDir, written);
    say("Deploy it with:");
    for (const words of written.commands) print(words.map(shellQuote).join(" "));
    say([`Then: ${written.next.map(shellQuote).join(" ")}`, ...written.notes].join("\n"));
    return 0;
  },
});

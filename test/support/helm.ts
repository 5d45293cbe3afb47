import { join } from "node:path";
import { run, tempFolder } from "./cli.ts";
import { condaBin } from "./tools.ts";

/** A chart that holds these objects, until the current test ends. */
export function chartOf(...objects: object[]) {
  const templates = objects.map((object, index) => [`templates/${index}.yaml`, JSON.stringify(object)]);
  return tempFolder({ "Chart.yaml": "apiVersion: v2\nname: w\nversion: 1.0.0\n", ...Object.fromEntries(templates) });
}

/** Runs the real Helm against a cluster, and throws if it fails. */
export async function helm({ kubeconfig }: { kubeconfig: string }, ...args: string[]) {
  const program = join(await condaBin("renderers", ["kustomize", "kubernetes-helm"]), "helm");
  const { status, stdout, stderr } = await run(program, args, { env: { KUBECONFIG: kubeconfig, HOME: tempFolder() } });
  if (status !== 0) throw new Error(`helm ${args.join(" ")} failed:\n${stderr}`);
  return stdout + stderr;
}

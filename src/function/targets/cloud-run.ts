import { dockerfile } from "./dockerfile.ts";
import { type BuiltBundle, MARK, type Wrapping } from "./target.ts";

/** Cloud Run's limit for a service's name and a tag together. */
const NAME_AND_TAG = 46;
/** Two releases with one tag would share a URL. Five hexadecimal digits make that unlikely. */
const SHORTEST_TAG = 6;

/** The tag that gives this bundle's revision a URL of its own, if the service's name leaves room for one. */
function revisionTag({ name, digest }: BuiltBundle): string | undefined {
  const room = NAME_AND_TAG - name.length;
  return room < SHORTEST_TAG ? undefined : `r${digest}`.slice(0, room);
}

export function cloudRun(bundle: BuiltBundle): Wrapping {
  const { name, outDir, functionPath } = bundle;
  // Cloud Build prefers the Dockerfile. Buildpacks and "npm start" use this instead.
  const manifest = {
    name,
    description: MARK,
    private: true,
    engines: { node: "24.x" },
    scripts: { start: "node index.mjs" },
  };
  const files = new Map([
    ["Dockerfile", dockerfile(bundle)],
    ["package.json", `${JSON.stringify(manifest, null, 2)}\n`],
  ]);
  const deploy = ["gcloud", "run", "deploy", name, "--source", outDir, "--no-invoker-iam-check"];
  const tag = revisionTag(bundle);
  return {
    files,
    commands: [[...deploy, "--timeout", "30", "--max-instances", "10", ...(tag ? ["--tag", tag] : [])]],
    next: ["crdshift", "wire", functionPath, "--url", `https://${tag ? `${tag}---` : ""}SERVICE_HOST/convert`],
    notes: [
      "SERVICE_HOST is the host of the service's URL, which gcloud prints.",
      tag
        ? "With the tag before it, the URL stays on this release whatever you deploy later."
        : `The name ${name} leaves no room for a revision tag, so each deploy reaches every cluster. Shorten it.`,
    ],
  };
}

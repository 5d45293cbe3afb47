import type { Conversion } from "../../core/convert/types.ts";
import type { CrdManifest } from "../../core/crd/manifest.ts";
import type { JsonObject } from "../../core/json/value.ts";
import { readVersion } from "../../core/rules/links.ts";
import { command } from "../command.ts";
import { print } from "../output.ts";
import { chosenKinds, functionFlags, openFunction, requireVersion } from "../shared/function.ts";

interface Found {
  readonly conversion: Conversion;
  readonly object: JsonObject;
  readonly version: string;
}

/** The objects of the function's kinds in a file or a folder, also inside lists. */
async function readObjects(path: string, conversions: readonly Conversion[], chosen: string): Promise<Found[]> {
  const { displayName, listFiles, readDocuments } = await import("../../files/read.ts");
  const { resourcesOf } = await import("../../files/resources.ts");
  const { conversionOf } = await import("../../manifests/convert-object.ts");
  const found = listFiles([path]).flatMap((file) =>
    readDocuments(file).flatMap(({ value, line }) =>
      resourcesOf(value, (object) => conversionOf(object, { conversions }) !== undefined).flatMap(({ object }) => {
        const conversion = conversionOf(object, { conversions });
        if (conversion === undefined) return [];
        const version = readVersion(conversion.crd, object.apiVersion);
        if ("problem" in version) throw new Error(`${displayName(file)}:${line}: ${version.problem}`);
        return { conversion, object, version: version.name };
      }),
    ),
  );
  if (found.length > 0) return found;
  const kinds =
    conversions.length > 10 ? "" : `: ${conversions.map(({ kind, group }) => `${kind}.${group}`).join(", ")}`;
  throw new Error(
    `${displayName(path)} has no object of ${chosen}${kinds}. Give it what "kubectl get -o yaml" prints.`,
  );
}

export default command({
  args: ["FUNCTION", "FILE"],
  flags: {
    to: { value: "VERSION", help: "show only this other version" },
    ...functionFlags,
  },
  example: "kubectl get widgets.v1alpha1.example.com demo -o yaml | crdshift explain functions/widgets -",
  async run([path, file], flags) {
    const loaded = await openFunction(path, flags);
    const { conversions } = loaded;
    if (flags.to !== undefined) requireVersion(conversions, flags.to);
    const { explain } = await import("../../check/explain/explain.ts");
    const { formatExplanation } = await import("../../check/explain/print.ts");
    let status = 0;
    const objects = await readObjects(file as string, conversions, chosenKinds(flags.kind));
    for (const [index, { conversion, object, version }] of objects.entries()) {
      const shown = flags.to === undefined ? conversion.versions : [flags.to.replace(/.*\//, "")];
      const manifest = (): CrdManifest => loaded.manifestOf(conversion);
      const explanation = await explain(conversion, object, { version, shown, manifest });
      print(`${index > 0 ? "\n---\n" : ""}${formatExplanation(explanation)}`);
      if (explanation.views.some((view) => "failure" in view)) status = 1;
    }
    return status;
  },
});

import type { Conversion } from "../../core/convert/types.ts";
import type { CrdManifest } from "../../core/crd/manifest.ts";
import type { LoadedFunction } from "../../function/load.ts";
import type { ConvertedFile } from "../../manifests/convert-files.ts";
import { command, UsageError } from "../command.ts";
import { say, write } from "../output.ts";
import { startProgress } from "../progress.ts";
import { chosenKinds, functionFlags, openFunction, requireVersion } from "../shared/function.ts";

/** Reads a full CRD when the first object needs it. A function converts without it, so its lack is a note. */
function manifestFinder(loaded: LoadedFunction): (conversion: Conversion) => CrdManifest | undefined {
  const found = new Map<Conversion, CrdManifest | undefined>();
  return (conversion) => {
    try {
      if (!found.has(conversion)) found.set(conversion, loaded.manifestOf(conversion));
    } catch (error) {
      found.set(conversion, undefined);
      say(`The results are not validated. ${(error as Error).message}`);
    }
    return found.get(conversion);
  };
}

async function cleanUp(paths: readonly string[]): Promise<void> {
  const { listFiles } = await import("../../files/read.ts");
  const { removeLeftovers } = await import("../../files/write.ts");
  const { length } = removeLeftovers(listFiles(paths));
  if (length > 0)
    say(`Removed ${length} temporary file${length === 1 ? "" : "s"} that an interrupted run left behind.`);
}

async function replaceFiles(files: readonly ConvertedFile[], output: string | undefined): Promise<void> {
  const { writeAtomically } = await import("../../files/write.ts");
  const changed = files.filter(({ content }) => content !== undefined);
  const other = output && changed.find(({ json }) => json !== (output === "json"));
  if (other)
    throw new UsageError(`--write keeps each file's format, and ${other.path} is not ${output}. Leave out -o.`);
  writeAtomically(new Map(changed.map(({ path, content }) => [path, content as Buffer])));
  for (const { path } of changed) say(`Wrote ${path}`);
  if (changed.length === 0) say("No file needed a change.");
}

export default command({
  args: ["FUNCTION", "FILE..."],
  flags: {
    to: { value: "VERSION", required: true, help: "the version to convert to, such as v2 or example.com/v2" },
    output: { value: "FORMAT", short: "o", choices: ["yaml", "json"], help: "the format to print (default: yaml)" },
    write: { help: "replace the files instead of printing: all of them, or none if one fails" },
    "skip-refused": { help: "with --write: leave the files that fail, and those tied to them, and write the rest" },
    "no-preserve": { help: "drop the values that the version cannot hold, instead of refusing them" },
    preserve: { help: "keep those values in our annotations, as for a backup" },
    rendered: { help: "no tool renders these files further, so what looks like a placeholder is text" },
    strict: { help: "fail on a warning, such as an unknown field or a result that the version refuses" },
    ...functionFlags,
  },
  example: "crdshift convert functions/widgets manifests/ --to v1 --write",
  async run([path, ...paths], flags) {
    if (flags.write && paths.includes("-")) throw new UsageError("--write cannot replace standard input. Name files.");
    if (flags["skip-refused"] && !flags.write) throw new UsageError("--skip-refused goes only with --write.");
    if (flags.preserve && flags["no-preserve"]) throw new UsageError("Give --preserve or --no-preserve, not both.");
    const loaded = await openFunction(path, flags);
    const { conversions } = loaded;
    requireVersion(conversions, flags.to);
    const { convertFiles } = await import("../../manifests/convert-files.ts");
    const { printJson, printYaml } = await import("../../manifests/print.ts");
    if (flags.write) await cleanUp(paths);
    const preserve = flags.preserve || (flags["no-preserve"] ? false : undefined);
    const settings = {
      conversions,
      to: flags.to,
      preserve,
      rendered: flags.rendered,
      manifestOf: manifestFinder(loaded),
    };
    const progress = startProgress();
    const options = { inPlace: flags.write, strict: flags.strict, onProgress: progress.update };
    const { files, refused, messages } = await convertFiles(paths, settings, options).finally(progress.clear);

    for (const { text } of messages) say(text);
    const fails = messages.some(({ level }) => level === "error" || (flags.strict && level === "warning"));
    if (fails && !flags["skip-refused"]) {
      const others = files.some(({ content }) => content)
        ? " --skip-refused converts the files that are not at fault."
        : "";
      say(flags.write ? `No file was changed.${others}` : "Nothing was converted.");
      return 1;
    }
    for (const file of refused) say(`Left alone: ${file}`);
    if (refused.length === 0 && files.every(({ matched }) => matched === 0)) {
      const kinds = conversions.map(({ kind, group }) => `${kind}.${group}`).join(", ");
      say(`The input has no object of ${chosenKinds(flags.kind)}: ${kinds}.`);
    }
    if (flags.write) await replaceFiles(files, flags.output);
    else write(flags.output === "json" ? printJson(files) : printYaml(files));
    return 0;
  },
});

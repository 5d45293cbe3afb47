import { join } from "node:path";
import { command } from "../command.ts";
import { print } from "../output.ts";
import { openCrds } from "../shared/function.ts";

export default command({
  args: ["CRD..."],
  flags: { out: { value: "DIR", required: true, help: "the folder for the modules, usually the function's own" } },
  example: "crdshift generate functions/widgets/crds --out functions/widgets",
  async run(paths, { out }): Promise<number> {
    const { generateModules } = await import("../../scaffold/generate/module.ts");
    const { writeAtomically } = await import("../../files/write.ts");
    const crds = await openCrds(paths);
    const files = new Map(generateModules(crds).map(({ fileName, source }) => [join(out, fileName), source]));
    writeAtomically(files);
    for (const file of files.keys()) print(file);
    return 0;
  },
});

import { command } from "../command.ts";
import { print, say } from "../output.ts";

export default command({
  args: ["DIR"],
  flags: {
    "no-cdk": { help: "leave the CDK out of package.json, for a project that only writes converters" },
    package: {
      value: "SPEC",
      help: "the tarball or git URL to get crdshift from; by default this copy, packed into vendor/",
    },
  },
  example: "crdshift init my-conversions",
  async run([folder], flags): Promise<number> {
    const { planProject } = await import("../../scaffold/init/project.ts");
    const { writeAtomically } = await import("../../files/write.ts");
    const files = planProject(folder, { package: flags.package, cdk: !flags["no-cdk"] });
    writeAtomically(files);
    for (const file of [...files.keys()].sort()) print(file);
    say(`Next${folder === "." ? "" : `, in ${folder}`}: run "npm install", then "npm test".`);
    return 0;
  },
});

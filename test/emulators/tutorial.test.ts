import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { shell, userEnvironment } from "../scaffold/npm.ts";
import { ROOT, tempFolder } from "../support/cli.ts";
import { freePorts, startDaemon, untilUp } from "../support/daemon.ts";
import { tarball } from "../support/package.ts";
import { startMoto } from "./emulators.ts";

const blocks = [...readFileSync(join(ROOT, "docs/tutorial.md"), "utf8").matchAll(/^```(\w+)\n(.*?)^```$/gms)];

test("the tutorial runs in a fresh folder, from its own code blocks", async () => {
  const moto = await startMoto();
  onTestFinished(() => moto.stop());
  const [port] = await freePorts(1);
  const home = tempFolder();
  const env = { ...moto.env, CDK_HOME: join(home, ".cdk"), SOURCE: await tarball(), PORT: String(port) };
  let folder = home;
  let printed = "";
  let crd = "";

  for (const [, language, text] of blocks) {
    if (language === "text") expect(printed).toContain(text.trimEnd());
    else if (language !== "sh") writeFileSync(join(folder, /^(?:#|\/\/) (\S+)\n/.exec(text)[1]), text);
    else if (text.includes("crdshift serve")) {
      const server = startDaemon("bash", ["-c", `cd "$0" && ${text}`, folder], { ...userEnvironment(), ...env });
      onTestFinished(() => server.stop());
      await untilUp("serve", server, () => server.output().includes("Serving Report"));
    } else {
      // What a reader would answer at a terminal, and a port that is free.
      const script = text.replace("cdk deploy", "cdk deploy --require-approval never").replace(":8080/", `:${port}/`);
      printed = await shell(script, folder, env);
      if (text.includes("crdshift crds")) crd = printed;
      folder = join(folder, /^cd (.+)$/m.exec(text)?.[1] ?? ".");
    }
  }

  const { Url, ReleaseUrl } = JSON.parse(readFileSync(join(folder, "outputs.json"), "utf8"))["crdshift-reports"];
  expect(ReleaseUrl).toMatch(/^https:.*\/convert$/);
  expect(ReleaseUrl).not.toBe(Url);
  expect(parse(crd.split(/^---$/m)[0]).spec.conversion.webhook.clientConfig.url).toBe(ReleaseUrl);

  // What init wrote holds up too: the types of all of it, and the example's stack.
  const template = await shell("npm run --silent typecheck && npx cdk synth", folder, env);
  expect(template).toContain("AWS::Lambda::Url");
});

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { PAGES } from "../docs/pages.ts";
import { shell, userEnvironment } from "../scaffold/npm.ts";
import { tempFolder } from "../support/cli.ts";
import { kubernetesBin } from "../support/cluster.ts";
import { freePorts, startDaemon, untilUp } from "../support/daemon.ts";
import { docBlocks } from "../support/doc-blocks.ts";
import { tarball } from "../support/package.ts";
import { startMoto } from "./emulators.ts";

const { blocks } = PAGES.find(({ file }) => file === "docs/tutorial.md");
/** The commands that keep running, each with the words by which it says that it is ready. */
const SERVERS = { "local-cluster.sh": "The API server is ready", "crdshift serve": "Serving Report" };

test("the tutorial runs in a fresh folder from its own code blocks, and that project then deploys", async () => {
  const moto = await startMoto();
  onTestFinished(() => moto.stop());
  const home = tempFolder();
  const env = {
    ...moto.env,
    ...{ CDK_HOME: join(home, ".cdk"), KUBECACHEDIR: join(home, ".kube"), KUBECONFIG: "local.kubeconfig" },
    SOURCE: await tarball(),
    LOCAL_CLUSTER_PORTS: (await freePorts(3)).join(" "),
    // In place of the `console` block, which installs these programs.
    PATH: `${userEnvironment().PATH}:${await kubernetesBin()}`,
  };
  let folder = home;
  let printed = "";
  const servers = [];

  for (const { language, code } of blocks.filter(({ language }) => language !== "console")) {
    const [, ready] = Object.entries(SERVERS).find(([words]) => code.includes(words)) ?? [];
    if (language === "text") expect(printed).toContain(code.trimEnd());
    else if (language !== "sh") writeFileSync(join(folder, /^(?:#|\/\/) (\S+)\n/.exec(code)[1]), code);
    else if (ready) {
      const server = startDaemon("bash", ["-c", `cd "$0" && exec ${code}`, folder], { ...userEnvironment(), ...env });
      onTestFinished(() => server.stop());
      await untilUp(code, server, () => server.output().includes(ready));
      servers.push(server);
    } else {
      printed = await shell(code, folder, env);
      folder = join(folder, /^cd (.+)$/m.exec(code)?.[1] ?? ".");
    }
  }
  await servers[0].stop("SIGTERM");
  expect(existsSync(join(folder, "local.kubeconfig"))).toBe(false);

  // A reader would answer the CDK's question at a terminal.
  const [deploy] = docBlocks("deploy-lambda.md", "sh");
  await shell(deploy.replace("cdk deploy", "cdk deploy --require-approval never"), folder, env);
  const crds = await shell("npx crdshift crds functions/widgets --outputs-file outputs.json", folder, env);
  const { Url, ReleaseUrl } = JSON.parse(readFileSync(join(folder, "outputs.json"), "utf8"))["crdshift-widgets"];
  expect(ReleaseUrl).toMatch(/^https:.*\/convert$/);
  expect(ReleaseUrl).not.toBe(Url);
  expect(parse(crds.split(/^---$/m)[0]).spec.conversion.webhook.clientConfig.url).toBe(ReleaseUrl);

  const template = await shell("npm run --silent typecheck && npx cdk synth -c function=reports", folder, env);
  expect(template).toContain("AWS::Lambda::Url");
});

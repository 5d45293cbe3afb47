import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { describe, expect, onTestFinished, test } from "vitest";
import { shellQuote } from "../../src/cli/output.ts";
import { CLI, crdshift, ROOT, run, tempFolder } from "../support/cli.ts";
import { until } from "../support/daemon.ts";
import { makeCertificate } from "../support/tls.ts";
import { requestInFlight } from "../webhook/raw-client.ts";
import { httpCall } from "../webhook/transports.ts";
import { widgetManifest } from "../webhook/widget.ts";

const has = (program) => !spawnSync(program, ["--version"]).error;

async function startServe(args: string[], env = {}) {
  const child = spawn(process.execPath, [CLI, "serve", ...args], {
    cwd: ROOT,
    env: { ...process.env, PORT: "0", ...env },
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      output[stream] += text;
    });
  }
  const exit = once(child, "exit");
  const [curl] = await until("the curl line", () => {
    if (child.exitCode !== null) throw new Error(output.stderr);
    return output.stderr.includes('"listening"') && output.stdout.match(/^curl .*\n/m);
  });
  const listening = JSON.parse(output.stderr.match(/^.*"listening".*$/m)[0]);
  return { child, exit, output, curl, listening, body: /-d '(.*)'/.exec(curl)[1] };
}

async function runCurl(line: string) {
  const { stdout, stderr } = await run("sh", ["-c", line], { env: { NO_PROXY: "*", no_proxy: "*" } });
  expect(stderr).toBe("");
  return JSON.parse(stdout).response;
}

describe.skipIf(!has("curl") || !has("openssl"))("the curl line (needs curl and openssl)", () => {
  test("it converts an object of an example, which is served on loopback whatever HOST says", async () => {
    const { curl, listening } = await startServe(["functions/users", "--port", "0"], { HOST: "127.0.0.2" });
    expect(listening.host).toBe("127.0.0.1");
    expect((await runCurl(curl)).convertedObjects).toMatchObject([{ kind: "CustomUser", spec: { user: "example" } }]);
  });

  test("in a new project it shows a moved field and a translated one, and no annotation", async () => {
    const project = tempFolder();
    expect(await crdshift(["init", project, "--no-cdk", "--package", "1.0.0"])).toMatchObject({ status: 0 });
    const { curl, body } = await startServe([`${project}/functions/widgets`]);
    expect(JSON.parse(body).request.objects[0].spec).toEqual({ size: 3, timeout: "1m30s" });
    const [{ metadata, spec }] = (await runCurl(curl)).convertedObjects;
    expect([metadata, spec]).toEqual([{ name: "example" }, { replicas: 3, timeoutSeconds: 90 }]);
  });

  test("it holds with TLS, a secret path and a schema whose text means something to a shell", async () => {
    const text = `it's $(echo no) "\\`;
    const manifest = widgetManifest();
    manifest.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.colour = {
      type: "string",
      enum: [text],
    };
    const folder = tempFolder({
      "index.ts": `import { conversion, link, move } from "crdshift";
        export default [conversion(${JSON.stringify(manifest)},
          [link("v1", "v2", [move("spec.colour", "spec.color")]), link("v2", "v3", [])])];`,
    });
    const { certFile, keyFile, remove } = makeCertificate();
    onTestFinished(remove);
    const { curl } = await startServe([
      folder,
      "--tls-cert",
      certFile,
      "--tls-key",
      keyFile,
      "--secret-path",
      "s3cret",
    ]);
    expect(curl).toMatch(/ https:\/\/127.0.0.1:\d+\/s3cret\/convert /);
    expect((await runCurl(curl)).convertedObjects[0].spec.color).toBe(text);
  });
});

test("on SIGTERM it serves through the delay, finishes the request in flight and exits with 0", async () => {
  const { child, exit, output, listening, body } = await startServe(["functions/users"], {
    CRDSHIFT_SHUTDOWN_DELAY_MS: "3000",
  });
  const url = `http://127.0.0.1:${listening.port}`;
  const busy = await requestInFlight(listening.port, body);
  child.kill("SIGTERM");
  await until("the drain", () => output.stderr.includes('"draining"'));
  const late = await httpCall(url, { body, headers: { connection: "keep-alive" } });
  expect([late.status, late.headers.connection]).toEqual([200, "close"]);
  await until("the port to close", () => httpCall(url, { body }).then(() => false, Boolean));
  await busy.finish();
  await busy.waitFor(/"Success"/);
  expect(await exit).toEqual([0, null]);
});

test.each([
  [["--port", "70000"], "--port takes a whole number from 0 to 65535"],
  [["--tls-cert", "a.crt"], "--tls-cert and --tls-key go together"],
  [["--allow-cidr", "10.0.0.0/40"], '"10.0.0.0/40" is not a CIDR'],
])("%j is wrong usage", async (flags, message) => {
  const { status, stderr } = await crdshift(["serve", "functions/users", ...flags]);
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test("a quoted word reaches a program unchanged", async () => {
  const words = ["", "plain", "a b", "'", "$HOME `id` \\", "line\nbreak", "~", "*"];
  const { stdout } = await run("sh", ["-c", `printf '%s|' ${words.map(shellQuote).join(" ")}`]);
  expect(stdout).toBe(`${words.join("|")}|`);
});

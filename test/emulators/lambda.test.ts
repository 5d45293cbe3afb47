import { createHash } from "node:crypto";
import { readdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import {
  GetFunctionCommand,
  GetFunctionUrlConfigCommand,
  LambdaClient,
  PublishVersionCommand,
  UpdateAliasCommand,
  UpdateFunctionConfigurationCommand,
} from "@aws-sdk/client-lambda";
import { GetObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { rootsOf } from "../../src/install/certificates.ts";
import { crdshift, ROOT } from "../support/cli.ts";
import { CRDS, kubernetesBin, resourcePath, startCluster, until } from "../support/cluster.ts";
import { startLambda, startMoto } from "./emulators.ts";
import { shellBlock, workspace } from "./manual.ts";
import { lambdaRuntime, shellToolsBin } from "./tools.ts";

const PAGE = "deploy-lambda.md";
const STACK = "crdshift-users";
let moto: Awaited<ReturnType<typeof startMoto>>;
let work: ReturnType<typeof workspace>;
let bins: string[];
let outputs: Record<string, Record<string, string>>;

beforeAll(async () => {
  // It compiles while the rest is installed and deployed.
  const runtime = lambdaRuntime();
  runtime.catch(() => {});
  [moto, ...bins] = await Promise.all([startMoto(), shellToolsBin(), kubernetesBin()]);
  work = workspace(bins, moto.env);
  await work.sh(shellBlock(PAGE, "cdk bootstrap"));
  outputs = JSON.parse(work.read("outputs.json"));
  await runtime;
});

afterAll(async () => {
  await moto?.stop();
  work?.remove();
});

/** Unpacks the zip that a stack deployed, and runs it with the settings that the function has in the account. */
async function runDeployed(name: string) {
  const { Configuration } = await new LambdaClient(moto.client).send(
    new GetFunctionCommand({ FunctionName: name, Qualifier: "live" }),
  );
  const { Resources } = JSON.parse(work.read(`cdk.out/${name}.template.json`));
  const Key = Object.values(Resources).find(({ Type }) => Type === "AWS::Lambda::Function").Properties.Code.S3Key;
  const Bucket = "cdk-hnb659fds-assets-123456789012-us-east-1";
  const { Body } = await new S3Client({ ...moto.client, forcePathStyle: true }).send(
    new GetObjectCommand({ Bucket, Key }),
  );
  const zip = await Body.transformToByteArray();
  expect(createHash("sha256").update(zip).digest("base64")).toBe(Configuration.CodeSha256);
  writeFileSync(join(work.folder, `${name}.zip`), zip);
  await work.sh(`unzip -q ${name}.zip -d ${name}`);
  return startLambda(join(work.folder, name), Configuration.Handler, {
    ...Configuration.Environment.Variables,
    AWS_LAMBDA_FUNCTION_NAME: name,
    // What a layer would supply.
    PATH: [...bins, process.env.PATH].join(delimiter),
  });
}

test("cdk deploy gives the outputs of the function that cdk.json names", () => {
  expect(Object.keys(outputs)).toEqual([STACK]);
  const { Url, CaBundle, Conversion } = outputs[STACK];
  expect(Url).toMatch(/^https:\/\/\w+\.lambda-url\.us-east-1\.on\.aws\/convert$/);
  expect(atob(CaBundle)).toBe(rootsOf("amazon"));
  expect(JSON.parse(Conversion)).toEqual({
    strategy: "Webhook",
    webhook: { conversionReviewVersions: ["v1", "v1beta1"], clientConfig: { url: Url, caBundle: CaBundle } },
  });
});

test("it also gives the release a URL of its own, which releases lists", async () => {
  const { Url, Conversion, ReleaseUrl, ReleaseConversion } = outputs[STACK];
  expect(ReleaseUrl).toMatch(/^https:\/\/\w+\.lambda-url\.us-east-1\.on\.aws\/convert$/);
  expect(ReleaseUrl).not.toBe(Url);
  expect(ReleaseConversion).toBe(Conversion.replace(Url, ReleaseUrl));
  const listed = await work.sh(`crdshift releases --lambda ${STACK}`);
  expect(listed.trim().split(/ +/)).toEqual(["1", expect.stringMatching(/^\d{4}-\d\d-\d\dT/), ReleaseUrl, "live"]);
});

test("the first deploy does not protect the stack, since the CDK could not replace it after a failure", async () => {
  const body = new URLSearchParams({ Action: "DescribeStacks", StackName: STACK, Version: "2010-05-15" });
  // moto takes the service and the region from the credential scope, and checks no signature.
  const headers = {
    authorization: "AWS4-HMAC-SHA256 Credential=testing/20200101/us-east-1/cloudformation/aws4_request",
  };
  const answer = await fetch(moto.client.endpoint, { method: "POST", headers, body });
  expect(await answer.text()).toContain("<EnableTerminationProtection>false<");
});

test.each([
  ["Conversion", (url) => ["--outputs-file outputs.json --no-pin", `--lambda ${STACK} --no-pin`, `--url ${url}`]],
  ["ReleaseConversion", () => ["--outputs-file outputs.json", `--lambda ${STACK}`, `--lambda ${STACK}:1`]],
])("crds prints the block of the output %s alike from each source", async (output, sources) => {
  const [first, ...others] = await Promise.all(
    sources(outputs[STACK].Url).map((source) => work.sh(`crdshift crds functions/users --no-admission ${source}`)),
  );
  expect(parse(first).spec.conversion).toEqual(JSON.parse(outputs[STACK][output]));
  expect(others).toEqual([first, first]);
});

test.each([
  [["--lambda", "crdshift-other"], "crdshift-other was not found in the region us-east-1"],
  [["--lambda", STACK, "--region", "eu-west-1"], `${STACK} was not found in the region eu-west-1`],
])("crds with %j says where it looked", async (flags, message) => {
  const outcome = await crdshift(["crds", "functions/users", ...flags], { env: moto.env });
  expect(outcome).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining(message) });
});

describe("a real API server", () => {
  let cluster: Awaited<ReturnType<typeof startCluster>>;
  let lambda: Awaited<ReturnType<typeof startLambda>>;
  let crd: { metadata: { name: string }; spec: { group: string } };
  const sh = (script: string) => work.sh(script, { KUBECONFIG: cluster.kubeconfig });

  /** Installs the CRD that `crds` prints for the stand-in. */
  async function install(name: string, { url, caFile }) {
    const printed = await sh(`crdshift crds functions/${name} --url ${url} --ca-file ${caFile} | tee crds.yaml`);
    await sh("kubectl apply --server-side -f crds.yaml");
    const installed = parse(printed.split(/^---$/m)[0]);
    await cluster.served(installed);
    return installed;
  }

  const createUser = (name: string) =>
    cluster.request("POST", resourcePath(crd, "v1"), {
      apiVersion: `${crd.spec.group}/v1`,
      kind: "CustomUser",
      metadata: { name },
      spec: { username: name, password: "hunter2" },
    });

  beforeAll(async () => {
    [cluster, lambda] = await Promise.all([startCluster(), runDeployed(STACK)]);
    // From here on the outputs name the stand-in, so that nothing learns the host that moto made up.
    const { Url, ReleaseUrl, CaBundle } = outputs[STACK];
    const local = work
      .read("outputs.json")
      .replaceAll(Url, lambda.url)
      .replaceAll(ReleaseUrl, lambda.url)
      .replaceAll(CaBundle, btoa(lambda.ca));
    if (local.includes(".on.aws")) throw new Error("The outputs still name a host of AWS.");
    writeFileSync(join(work.folder, "outputs.json"), local);
    crd = await install("users", lambda);
  });

  afterAll(() => Promise.all([cluster?.stop(), lambda?.stop()]));

  test("converts through the deployed zip", async () => {
    expect((await createUser("ada")).status).toBe(201);
    expect((await cluster.ok("GET", resourcePath(crd, "v2", "ada"))).spec).toEqual({ user: "ada" });
    const { items } = await cluster.ok("GET", resourcePath(crd, "v1"));
    expect(items.map(({ spec }) => spec)).toEqual([{ username: "ada" }]);
    expect(await cluster.stored(crd, "ada")).not.toContain("hunter2");
  });

  test("takes the manual's patch over a service reference", async () => {
    const path = `${CRDS}/${crd.metadata.name}`;
    // No such Service exists, so the API server calls nothing meanwhile.
    const service = JSON.stringify([
      {
        op: "add",
        path: "/spec/conversion/webhook/clientConfig",
        value: { service: { namespace: "none", name: "none" } },
      },
    ]);
    await sh(`kubectl patch crd ${crd.metadata.name} --type=json -p '${service}'`);
    await until(
      "conversion to fail",
      async () => (await cluster.request("GET", resourcePath(crd, "v1", "ada"))).status >= 500,
    );
    await sh(shellBlock(PAGE, "kubectl patch"));
    expect((await cluster.ok("GET", path)).spec.conversion).toEqual(crd.spec.conversion);
    await until("conversion to work again", async () => (await createUser("grace")).status === 201);
  });

  test("is wired from the outputs file as the manual says", async () => {
    await cluster.ok("DELETE", `${CRDS}/${crd.metadata.name}`);
    await until(
      "the CRD to go",
      async () => (await cluster.request("GET", `${CRDS}/${crd.metadata.name}`)).status === 404,
    );
    await sh(shellBlock(PAGE, "crdshift wire"));
    await cluster.served(crd);
    expect((await createUser("edsger")).status).toBe(201);
  });

  test("sees a failure whose log line is the metric that the alarm watches", async () => {
    const foreign = {
      ...crd,
      metadata: { name: `others.${crd.spec.group}` },
      spec: { ...crd.spec, names: { kind: "Other", plural: "others" } },
    };
    await cluster.installCrd(foreign, lambda);
    const object = {
      apiVersion: `${crd.spec.group}/v1`,
      kind: "Other",
      metadata: { name: "a" },
      spec: { username: "a", password: "b" },
    };
    expect((await cluster.request("POST", resourcePath(foreign, "v1"), object)).status).toBe(500);
    const [line] = await until("the metric", () => lambda.log().match(/^\{.*"_aws".*$/m));
    const { Resources } = JSON.parse(work.read(`cdk.out/${STACK}.template.json`));
    const alarm = Object.values(Resources).find(({ Properties }) => Properties.MetricName === "Failures").Properties;
    const watched = {
      Namespace: alarm.Namespace,
      Dimensions: [alarm.Dimensions.map(({ Name }) => Name)],
      Metrics: [{ Name: "Failures" }],
    };
    expect(JSON.parse(line)).toMatchObject({
      _aws: { CloudWatchMetrics: [watched] },
      FunctionName: STACK,
      Failures: 1,
    });
  });

  test("converts through the deployed hooks of another function, once all are deployed", async () => {
    await work.sh("npx cdk deploy -c function=all --all --outputs-file all.json");
    const all = JSON.parse(work.read("all.json"));
    expect(Object.keys(all).sort()).toEqual(readdirSync(join(ROOT, "functions")).map((name) => `crdshift-${name}`));
    expect(all[STACK]).toEqual(outputs[STACK]);

    const hooks = await runDeployed("crdshift-crontabs");
    onTestFinished(hooks.stop);
    const crontabs = await install("crontabs", hooks);
    const spec = { cronSpec: "5 4 * * 1", image: "backup" };
    const object = { apiVersion: `${crontabs.spec.group}/v1alpha1`, kind: "CronTab", metadata: { name: "a" }, spec };
    expect((await cluster.ok("POST", resourcePath(crontabs, "v1alpha1"), object)).spec).toEqual(spec);
    const stored = JSON.parse(await cluster.stored(crontabs, "a"));
    expect(stored.spec).toMatchObject({ schedule: { minute: "5", hour: "4" }, container: { image: "backup" } });
  });
});

test("a release is deleted with its version once live has moved on, and live's URL stays", async () => {
  // moto cannot update a stack, so this stands for the next deploy.
  const [client, FunctionName] = [new LambdaClient(moto.client), STACK];
  await client.send(new UpdateFunctionConfigurationCommand({ FunctionName, Description: "next" }));
  const { Version } = await client.send(new PublishVersionCommand({ FunctionName }));
  await client.send(new UpdateAliasCommand({ FunctionName, Name: "live", FunctionVersion: Version }));
  expect(await work.sh(`crdshift releases --lambda ${STACK} --delete 1 --yes`)).toBe("Release 1 is deleted.\n");
  expect(await work.sh(`crdshift releases --lambda ${STACK}`)).toBe("");
  await expect(client.send(new GetFunctionCommand({ FunctionName, Qualifier: "1" }))).rejects.toThrow("not found");
  const { FunctionUrl } = await client.send(new GetFunctionUrlConfigCommand({ FunctionName, Qualifier: "live" }));
  expect(`${FunctionUrl}convert`).toBe(outputs[STACK].Url);
});

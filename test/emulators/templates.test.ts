import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { App, Stack } from "aws-cdk-lib";
import { PolicyStatement, Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { LayerVersion } from "aws-cdk-lib/aws-lambda";
import { Topic } from "aws-cdk-lib/aws-sns";
import { AwsSolutionsChecks, ServerlessChecks } from "cdk-nag";
import { ConversionFunction, functionsApp } from "crdshift/cdk";
import { afterAll, beforeAll, expect, test } from "vitest";
import { awsEnvironment } from "../support/aws.ts";
import { ROOT } from "../support/cli.ts";
import { cfnLint } from "./tools.ts";

const outdir = mkdtempSync(join(tmpdir(), "crdshift-templates-"));

/** Every function of the repository with releases, and one in a user's stack with every option. */
function everyStack() {
  const app = new App({ outdir, context: { function: "all" } });
  functionsApp({ app, folder: join(ROOT, "functions") });
  const stack = new Stack(app, "platform");
  new ConversionFunction(stack, "Users", {
    function: join(ROOT, "functions/users"),
    ...{ secretPath: "0123456789abcdef", allowedCidrs: ["203.0.113.0/24"], trust: "system", retain: false },
    ...{ provisionedConcurrency: 1, reservedConcurrency: 100, releases: false, environment: { TEAM: "a" } },
    alarmTopic: Topic.fromTopicArn(stack, "Pager", stack.formatArn({ service: "sns", resource: "pager" })),
    layers: [
      LayerVersion.fromLayerVersionArn(stack, "Jq", stack.formatArn({ service: "lambda", resource: "layer:jq:1" })),
    ],
  });
  return app;
}

/** The ids of the rules that a pack finds broken and that nothing acknowledges. */
function findings(app: App) {
  return [new AwsSolutionsChecks(app), new ServerlessChecks(app)]
    .flatMap((pack) => pack.validateScope(app).violations)
    .map(({ ruleName }) => ruleName);
}

let app: App;

beforeAll(() => {
  app = everyStack();
  app.synth();
});

afterAll(() => rmSync(outdir, { recursive: true, force: true }));

test("cdk-nag's packs AwsSolutions and Serverless find nothing in any stack", () => {
  expect(findings(app)).toEqual([]);
});

test("those packs do find a role with a wildcard", () => {
  const careless = new App({ outdir });
  const role = new Role(new Stack(careless, "careless"), "Role", {
    assumedBy: new ServicePrincipal("lambda.amazonaws.com"),
  });
  role.addToPolicy(new PolicyStatement({ actions: ["s3:*"], resources: ["*"] }));
  expect(findings(careless).join()).toContain("AwsSolutions-IAM5");
});

test("CDK's own validation finds nothing", () => {
  expect(JSON.parse(readFileSync(join(outdir, "validation-report.json"), "utf8")).pluginReports).toEqual([]);
});

test("the only warnings of the synth are the interpreters that the example hooks need from a layer", () => {
  const messages = app.synth().stacks.flatMap((stack) => stack.messages);
  const warnings = messages.filter(({ level }) => level === "warning").map(({ entry }) => entry.data);
  expect(warnings).toEqual([expect.stringContaining("needs jq"), expect.stringContaining("needs python3")]);
});

test("cfn-lint is clean on every template", async () => {
  const templates = readdirSync(outdir).filter((name) => name.endsWith(".template.json"));
  expect(templates).toEqual(expect.arrayContaining(["crdshift-users.template.json", "platform.template.json"]));
  const paths = templates.map((name) => join(outdir, name));
  expect(await cfnLint(paths, awsEnvironment())).toEqual({ status: 0, stdout: "", stderr: "" });
});

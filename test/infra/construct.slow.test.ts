import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { App, CfnParameter, Duration, Stack } from "aws-cdk-lib";
import { Annotations, Match, Template } from "aws-cdk-lib/assertions";
import { Code, LayerVersion } from "aws-cdk-lib/aws-lambda";
import { RetentionDays } from "aws-cdk-lib/aws-logs";
import { Topic } from "aws-cdk-lib/aws-sns";
import { ConversionFunction, ConversionStack, functionsApp } from "crdshift/cdk";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { rootsOf } from "../../src/install/certificates.ts";
import { invokeBundle } from "../install/lambda-bundle.ts";
import { WIDGET_REVIEW, widgetCrd, widgetFiles } from "../install/widgets.ts";
import { tempFolder } from "../support/cli.ts";

// CDK's own template validator takes seconds to start. test/emulators runs it.
vi.stubEnv("CDK_VALIDATION", "false");

const SECRET = "0123456789abcdef";
const RETAINED = { DeletionPolicy: "RetainExceptOnCreate", UpdateReplacePolicy: "Retain" };
const newApp = (context = {}) => new App({ outdir: tempFolder(), context });
const widgets = (options) => join(tempFolder(widgetFiles(options)), "widgets");

function synth(props = {}, path = widgets()) {
  const app = newApp();
  const stack = new ConversionStack(app, "crdshift-widgets", { function: path, check: false, ...props });
  return { app, stack, ...read(stack) };
}

function read(stack) {
  const { Resources, Outputs } = Template.fromStack(stack).toJSON();
  const entries = Object.entries(Resources);
  const all = (type) => entries.filter(([, { Type }]) => Type === `AWS::${type}`).map(([id, r]) => ({ id, ...r }));
  return { Resources, Outputs, all, one: (type) => all(type)[0] };
}

/** An output's text once CloudFormation has filled in the Function URL. */
function resolved({ Value }) {
  return Value["Fn::Join"][1]
    .map((part) => (part["Fn::GetAtt"]?.[1] === "FunctionUrl" ? "https://host/" : part))
    .join("");
}

const assetOf = ({ outdir }) =>
  join(
    outdir,
    readdirSync(outdir).find((name) => name.startsWith("asset.")),
  );

/** Calls the staged handler, in the environment that the template gives it, with each path and caller's address. */
async function statusesOf({ app, one }, calls) {
  const events = calls.map(([rawPath, sourceIp]) => ({
    rawPath,
    requestContext: { http: { method: "POST", sourceIp } },
    body: WIDGET_REVIEW,
  }));
  const results = await invokeBundle(assetOf(app), events, one("Lambda::Function").Properties.Environment.Variables);
  return results.map(({ statusCode }) => statusCode);
}

let cached: ReturnType<typeof synth>;
const plain = () => (cached ??= synth({ releases: false }));

describe("without releases", () => {
  test("the function runs Node 24 on arm64, and its role can only write its own logs", () => {
    const { one, all } = plain();
    const logs = one("Logs::LogGroup");
    expect(logs.Properties.RetentionInDays).toBe(30);
    expect(one("Lambda::Function").Properties).toMatchObject({
      FunctionName: "crdshift-widgets",
      Runtime: "nodejs24.x",
      Architectures: ["arm64"],
      Handler: "index.handler",
      Timeout: 30,
      LoggingConfig: { LogGroup: { Ref: logs.id } },
    });
    expect(one("Lambda::Function").Properties.Environment.Variables).toEqual({
      CRDSHIFT_METRICS_NAMESPACE: "crdshift",
    });
    const { ManagedPolicyArns, Policies } = one("IAM::Role").Properties;
    expect([ManagedPolicyArns, all("IAM::Policy")]).toEqual([undefined, []]);
    const Action = ["logs:CreateLogStream", "logs:PutLogEvents"];
    expect(Policies.flatMap((policy) => policy.PolicyDocument.Statement)).toEqual([
      { Effect: "Allow", Action, Resource: { "Fn::GetAtt": [logs.id, "Arn"] } },
    ]);
  });

  test("the URL is on an alias that anyone may call through it, and no concurrency is paid for", () => {
    const { one, all } = plain();
    const alias = one("Lambda::Alias");
    expect(one("Lambda::Url").Properties).toMatchObject({ AuthType: "NONE", Qualifier: "live" });
    const onAlias = { FunctionName: { Ref: alias.id }, Principal: "*" };
    expect(all("Lambda::Permission").map(({ Properties }) => Properties)).toEqual([
      { ...onAlias, Action: "lambda:InvokeFunctionUrl", FunctionUrlAuthType: "NONE" },
      { ...onAlias, Action: "lambda:InvokeFunction", InvokedViaFunctionUrl: true },
    ]);
    expect(alias.Properties.ProvisionedConcurrencyConfig).toBeUndefined();
    expect(one("Lambda::Function").Properties.ReservedConcurrentExecutions).toBeUndefined();
  });

  test("everything but the alarms is retained, yet a first deploy that fails leaves nothing in the way", () => {
    const { Resources, stack } = plain();
    const kept = Object.values(Resources).filter(({ Type }) => Type !== "AWS::CloudWatch::Alarm");
    expect(kept).toHaveLength(8);
    for (const resource of kept) expect(resource).toMatchObject(RETAINED);
    expect(stack.terminationProtection).toBe(false);
  });

  test("alarms watch failures, refusals, errors and throttles, with the function as the only dimension", () => {
    const { all, one } = plain();
    const Dimensions = [{ Name: "FunctionName", Value: { Ref: one("Lambda::Function").id } }];
    const common = { Dimensions, Statistic: "Sum", Threshold: 1, TreatMissingData: "notBreaching" };
    expect(all("CloudWatch::Alarm").map(({ Properties }) => Properties)).toMatchObject([
      { ...common, Namespace: "crdshift", MetricName: "Failures" },
      { ...common, Namespace: "crdshift", MetricName: "Refusals" },
      { ...common, Namespace: "AWS/Lambda", MetricName: "Errors" },
      { ...common, Namespace: "AWS/Lambda", MetricName: "Throttles" },
    ]);
  });

  test("the outputs are the URL, Amazon's roots and the whole block, and none is exported", () => {
    const { Outputs } = plain();
    expect(Object.keys(Outputs)).toEqual(["Url", "CaBundle", "Conversion"]);
    expect(Object.values(Outputs).filter((output) => output.Export)).toEqual([]);
    const clientConfig = { url: "https://host/convert", caBundle: btoa(rootsOf("amazon")) };
    expect({ url: resolved(Outputs.Url), caBundle: Outputs.CaBundle.Value }).toEqual(clientConfig);
    expect(JSON.parse(resolved(Outputs.Conversion))).toEqual({
      strategy: "Webhook",
      webhook: { conversionReviewVersions: ["v1", "v1beta1"], clientConfig },
    });
  });
});

describe("logical ids", () => {
  const lasting = ({ Resources }) => Object.keys(Resources).filter((id) => !id.includes("CurrentVersion"));

  test("are those that deployed stacks have, since another id replaces the URL", () => {
    expect(lasting(plain())).toMatchInlineSnapshot(`
      [
        "WebhookLogsAA703ADA",
        "WebhookRole9ADA1310",
        "WebhookHandler0697217E",
        "WebhookAlias8E5A280E",
        "WebhookAliasFunctionUrl7BBC7FF0",
        "WebhookAliasinvokefunctionurl4BE5456C",
        "WebhookAliasinvokefunction428E2C83",
        "WebhookFailuresAlarmC1245CA7",
        "WebhookRefusalsAlarmA46D9571",
        "WebhookErrorsAlarmDF411542",
        "WebhookThrottlesAlarm06BE9017",
      ]
    `);
  });

  test("stay when the code changes, while the alias moves to a new version", () => {
    const changed = synth({ releases: false }, widgets({ crds: [widgetCrd(), widgetCrd("Gadget")] }));
    expect(lasting(changed)).toEqual(lasting(plain()));
    const version = changed.one("Lambda::Version").id;
    expect(version).not.toBe(plain().one("Lambda::Version").id);
    expect(changed.one("Lambda::Alias").Properties.FunctionVersion).toEqual({ "Fn::GetAtt": [version, "Version"] });
    expect(changed.one("Lambda::Url")).toEqual(plain().one("Lambda::Url"));
  });

  test("stay when every option changes, and each option takes effect", async () => {
    const changed = synth({
      ...{ secretPath: SECRET, allowedCidrs: ["203.0.113.0/24", "2001:db8::/32"], trust: "system", retain: false },
      ...{ terminationProtection: true, releases: false },
      ...{ memorySize: 1024, timeout: Duration.seconds(10), provisionedConcurrency: 2, reservedConcurrency: 20 },
      ...{ logRetention: RetentionDays.ONE_WEEK, environment: { TEAM: "a" } },
    });
    expect(lasting(changed)).toEqual(lasting(plain()));
    const { one, Outputs, Resources, stack } = changed;
    expect(one("Lambda::Url").Properties).toEqual(plain().one("Lambda::Url").Properties);
    expect(one("Lambda::Version").id).not.toBe(plain().one("Lambda::Version").id);
    const Variables = {
      TEAM: "a",
      CRDSHIFT_SECRET_PATH: SECRET,
      CRDSHIFT_ALLOWED_CIDRS: "203.0.113.0/24,2001:db8::/32",
    };
    const settings = { MemorySize: 1024, Timeout: 10, ReservedConcurrentExecutions: 20, Environment: { Variables } };
    expect(one("Lambda::Function").Properties).toMatchObject(settings);
    expect(one("Lambda::Alias").Properties.ProvisionedConcurrencyConfig.ProvisionedConcurrentExecutions).toBe(2);
    expect(one("Logs::LogGroup").Properties.RetentionInDays).toBe(7);
    expect(Outputs.CaBundle).toBeUndefined();
    expect(JSON.parse(resolved(Outputs.Conversion)).webhook.clientConfig).toEqual({
      url: `https://host/${SECRET}/convert`,
    });
    expect(JSON.stringify(Resources)).not.toContain("Retain");
    expect(stack.terminationProtection).toBe(true);

    const path = new URL(resolved(Outputs.Url)).pathname;
    const calls = [
      [path, "203.0.113.9"],
      [path, "198.51.100.1"],
      ["/convert", "203.0.113.9"],
    ];
    expect(await statusesOf(changed, calls)).toEqual([200, 403, 404]);
  });
});

test("the same function gives the same template from another folder, and a readable asset under any umask", () => {
  const umask = process.umask(0o077);
  try {
    const { Resources, app } = synth({ releases: false });
    expect(Resources).toEqual(plain().Resources);
    const asset = assetOf(app);
    expect(readdirSync(asset)).toEqual(["index.mjs", "index.mjs.map"]);
    expect(statSync(join(asset, "index.mjs")).mode & 0o777).toBe(0o644);
    expect(readFileSync(join(asset, "index.mjs"), "utf8")).toContain("sourceMappingURL=index.mjs.map");
  } finally {
    process.umask(umask);
  }
});

test("in a user's own stack it takes a topic and layers, and a changed layer reaches the alias", () => {
  const [first, second] = ["one", "two"].map((content) => {
    const stack = new Stack(newApp(), "platform");
    const layers = [new LayerVersion(stack, "Jq", { code: Code.fromAsset(tempFolder({ "bin/jq": content })) })];
    const alarmTopic = new Topic(stack, "Pager");
    new ConversionFunction(stack, "My-Widgets", { function: join(widgets(), "index.ts"), layers, alarmTopic });
    return read(stack);
  });
  expect(Object.keys(first.Outputs)).toEqual(
    ["Url", "CaBundle", "Conversion", "ReleaseUrl", "ReleaseConversion"].map((name) => `MyWidgets${name}`),
  );
  expect(first.one("Lambda::Function").Properties.Layers).toEqual([{ Ref: first.one("Lambda::LayerVersion").id }]);
  const topic = [{ Ref: first.one("SNS::Topic").id }];
  expect(first.all("CloudWatch::Alarm").map(({ Properties }) => Properties.AlarmActions)).toEqual(Array(4).fill(topic));
  expect(second.one("Lambda::Version").id).not.toBe(first.one("Lambda::Version").id);
});

describe("the synth fails", () => {
  test("for a conversion that is wrongly defined", () => {
    expect(() => synth({}, widgets({ from: "spec.sise" }))).toThrow(/"spec.sise" is not in v1.*"spec.size"/);
  });

  test.each([
    [{ secretPath: "a/b" }, "one segment"],
    [{ secretPath: "" }, "secretPath is empty"],
    [{ allowedCidrs: [] }, "allowedCidrs is empty"],
    [{ allowedCidrs: ["10.0.0.0/33"] }, "is not a CIDR"],
    [{ reservedConcurrency: 0 }, "at least 1"],
    [{ provisionedConcurrency: 3, reservedConcurrency: 2 }, "above reservedConcurrency"],
    [{ provisionedConcurrency: 100, reservedConcurrency: 100 }, "every call of a release would be throttled"],
    [{ environment: { CRDSHIFT_SECRET_PATH: SECRET } }, 'use the option "secretPath"'],
    [{ trust: "none" }, "trust takes"],
    [{ secretPath: new CfnParameter(new Stack(), "Secret").valueAsString }, "known at synth"],
    [{ env: { region: "eu-central-2" } }, "eu-central-2 has no Lambda Function URLs"],
  ])("for the options %j", (props, reason) => {
    expect(() => synth(props)).toThrow(reason);
  });

  test("for a region without Function URLs that the CDK's command line chose, unless it is told to go on", () => {
    vi.stubEnv("CDK_DEFAULT_REGION", "il-central-1");
    onTestFinished(() => void vi.stubEnv("CDK_DEFAULT_REGION", undefined));
    expect(() => synth()).toThrow(/il-central-1 has no Lambda Function URLs.*crdshift:anyRegion=true/);
    expect(
      () => new ConversionStack(newApp({ "crdshift:anyRegion": "true" }), "a", { function: widgets() }),
    ).not.toThrow();
  });
});

test.each([
  [
    { reservedConcurrency: 2, provisionedConcurrency: 2, releases: false },
    [/reservedConcurrency is 2, so Lambda throttles above 20 calls/],
  ],
  [
    { reservedConcurrency: 100, provisionedConcurrency: 99 },
    [/less provisionedConcurrency is 1,/, /cannot warm the release/],
  ],
])("the synth warns of the options %j", (props, expected) => {
  const warnings = Annotations.fromStack(synth(props).stack).findWarning("*", Match.anyValue());
  expect(warnings.map(({ entry }) => entry.data)).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
});

describe("with releases, as by default", () => {
  const deploy = (kinds, props = {}) => synth(props, widgets({ crds: kinds.map(widgetCrd) }));
  const releaseOf = ({ Resources }) => Object.keys(Resources).filter((id) => /Release|CurrentVersion/.test(id));
  let cachedFirst: ReturnType<typeof synth>;
  const first = () => (cachedFirst ??= deploy(["Widget"]));

  test("an existing stack stays as it is, and its version gains an alias, a URL and both permissions", () => {
    const { Resources, Outputs, one } = first();
    // The function gets another description, and so a new version.
    const masked = (resources) => JSON.parse(JSON.stringify(resources).replace(/CurrentVersion\w+|\[\w{8}\]/g, ""));
    expect(masked(Resources)).toMatchObject(masked(plain().Resources));
    expect(Outputs).toMatchObject(plain().Outputs);
    const added = Object.keys(Resources).filter((id) => !(id in plain().Resources) && !id.includes("CurrentVersion"));
    const number = { "Fn::GetAtt": [one("Lambda::Version").id, "Version"] };
    const name = { "Fn::Join": ["", ["release-", number]] };
    const onAlias = { FunctionName: { Ref: added[0] }, Principal: "*" };
    expect(added.map((id) => Resources[id])).toMatchObject([
      { Type: "AWS::Lambda::Alias", Properties: { Name: name, FunctionVersion: number } },
      { Type: "AWS::Lambda::Url", Properties: { Qualifier: name, AuthType: "NONE" }, DependsOn: [added[0]] },
      { Properties: { ...onAlias, Action: "lambda:InvokeFunctionUrl", FunctionUrlAuthType: "NONE" } },
      { Properties: { ...onAlias, Action: "lambda:InvokeFunction", InvokedViaFunctionUrl: true } },
    ]);
    expect(Object.keys(Outputs)).toEqual(["Url", "CaBundle", "Conversion", "ReleaseUrl", "ReleaseConversion"]);
    for (const key of ["Url", "Conversion"]) {
      const asLive = JSON.stringify(Outputs[`Release${key}`].Value).replace(added[1], plain().one("Lambda::Url").id);
      expect(JSON.stringify(Outputs[`Release${key}`].Value)).toContain(added[1]);
      expect(JSON.parse(asLive)).toEqual(Outputs[key].Value);
    }
  });

  test("each deploy retains the release before it and takes no name of it, also for an earlier commit", () => {
    const templates = [first(), deploy(["Widget", "Gadget"]), deploy(["Widget"])];
    expect(templates[2].Resources).toEqual(templates[0].Resources);
    const aliases = [];
    for (const [index, { Resources, all, one }] of templates.entries()) {
      const before = templates[index - 1]?.Resources ?? {};
      const gone = Object.keys(before).filter((id) => !(id in Resources));
      expect(gone).toEqual(releaseOf({ Resources: before }));
      expect(gone.map((id) => before[id])).toMatchObject(Array(index === 0 ? 0 : 5).fill(RETAINED));
      // The version is new to the stack, so Lambda publishes it, under its next number.
      const version = one("Lambda::Version").id;
      expect(before).not.toHaveProperty(version);
      const parts = all("Lambda::Alias")[1].Properties.Name["Fn::Join"][1];
      aliases.push(parts.map((part) => (part["Fn::GetAtt"]?.[0] === version ? index + 1 : part)).join(""));
    }
    expect(aliases).toEqual(["release-1", "release-2", "release-3"]);
  });

  test.each([
    ["the stack gains an env", { env: { account: "123456789012", region: "eu-west-1" } }],
    ["releases go off, or come back on", { releases: false }],
  ])("when %s, the new version is one of a changed function, as Lambda demands", (_, props) => {
    const [before, after] = [first(), deploy(["Widget"], props)];
    expect(after.one("Lambda::Version").id).not.toBe(before.one("Lambda::Version").id);
    expect(after.one("Lambda::Function").Properties.Description).not.toBe(
      before.one("Lambda::Function").Properties.Description,
    );
  });

  test("a change that the app makes to the function afterwards is a new release, which retain: false keeps too", () => {
    const stack = new ConversionStack(newApp(), "crdshift-widgets", {
      function: widgets(),
      retain: false,
    });
    stack.conversionFunction.function.addEnvironment("TEAM", "a");
    const changed = read(stack);
    expect(releaseOf(changed).filter((id) => id in first().Resources)).toEqual([]);
    expect(releaseOf(changed).map((id) => changed.Resources[id])).toMatchObject(Array(5).fill(RETAINED));
    expect(changed.one("Lambda::Function").DeletionPolicy).toBe("Delete");
  });
});

describe("the app of a project", () => {
  const project = () =>
    tempFolder({ ...widgetFiles({ folder: "good" }), ...widgetFiles({ folder: "broken", from: "x" }), "lib/a.ts": "" });

  test("builds only the function that the context names, with its options over the defaults", () => {
    const options = {
      defaults: { memorySize: 256, terminationProtection: true },
      functions: { good: { memorySize: 1024 } },
    };
    const app = functionsApp({ app: newApp({ function: "good" }), folder: project(), ...options });
    expect(app.node.children.map((stack) => [stack.stackName, stack.terminationProtection])).toEqual([
      ["crdshift-good", true],
    ]);
    expect(read(app.node.children[0]).one("Lambda::Function").Properties.MemorySize).toBe(1024);
  });

  test.each([
    [{ function: "god" }, {}, /no function "god", only broken, good.*Did you mean "good"/],
    [{ function: "good" }, { functions: { goood: {} } }, /no function "goood"/],
    [{}, {}, /Choose a function/],
  ])("refuses the context %j with the options %j", (context, options, message) => {
    expect(() => functionsApp({ app: newApp(context), folder: project(), ...options })).toThrow(message);
  });
});

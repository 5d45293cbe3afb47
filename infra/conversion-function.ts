import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Annotations, CfnOutput, CfnResource, Duration, RemovalPolicy, Stack, Validations } from "aws-cdk-lib";
import { PolicyDocument, PolicyStatement, Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import * as lambda from "aws-cdk-lib/aws-lambda";
import { LogGroup, RetentionDays } from "aws-cdk-lib/aws-logs";
import { DISABLE_ASSET_STAGING_CONTEXT, LAMBDA_RECOGNIZE_LAYER_VERSION } from "aws-cdk-lib/cx-api";
import { Construct } from "constructs";
import { convertPath, LAMBDA_ALIAS } from "../src/function/names.ts";
import { rootsOf } from "../src/install/certificates.ts";
import { conversionBlock, encodeCaBundle } from "../src/install/endpoint.ts";
import { type ConversionAlarms, createAlarms, METRICS_NAMESPACE } from "./alarms.ts";
import { buildAsset } from "./build.ts";
import { checkProps } from "./check-props.ts";
import type { ConversionFunctionProps } from "./props.ts";
import { createRelease, describeFunction } from "./releases.ts";

const PINNED = "The runtime is pinned to the one that crdshift is tested on, so that a CDK upgrade does not change it.";

/** The cdk-nag rules that the function breaks on purpose. They are part of the construct so that users' checks pass too. */
const ACKNOWLEDGED_RULES = [
  { id: "AwsSolutions-L1", reason: PINNED },
  { id: "Serverless-LambdaLatestVersion", reason: PINNED },
  { id: "Serverless-LambdaDLQ", reason: "Every call is synchronous, so its caller gets the failure." },
  { id: "Serverless-LambdaTracing", reason: "The function calls no service, and tracing would widen its role." },
];

/**
 * A conversion webhook on Lambda, behind a public Function URL.
 *
 * The construct ids in this file are part of the logical ids in users' stacks. Changing one replaces the URL that their
 * clusters call.
 *
 * @example
 * const stack = new Stack(new App(), "platform");
 * new ConversionFunction(stack, "Users", { function: "functions/users" });
 * // Outputs: UsersUrl, UsersCaBundle, UsersConversion, UsersReleaseUrl and UsersReleaseConversion.
 */
export class ConversionFunction extends Construct {
  readonly function: lambda.Function;
  readonly alias: lambda.Alias;
  readonly logGroup: LogGroup;
  readonly alarms: ConversionAlarms;
  /** The complete webhook URL of the alias `live`, which follows each deploy. */
  readonly url: string;
  /** In base64; undefined with `trust: "system"`. */
  readonly caBundle: string | undefined;
  /** The whole `spec.conversion` block, as JSON. */
  readonly conversion: string;
  /** The complete webhook URL of this deploy's version, which later deploys leave alone; none with `releases: false`. */
  readonly releaseUrl: string | undefined;
  /** The block for that URL. */
  readonly releaseConversion: string | undefined;

  constructor(scope: Construct, id: string, props: ConversionFunctionProps) {
    super(scope, id);
    checkProps(this, props);
    // Without this flag a changed layer publishes no version, and the alias stays on the old one.
    this.node.setContext(LAMBDA_RECOGNIZE_LAYER_VERSION, true);

    this.logGroup = new LogGroup(this, "Logs", { retention: props.logRetention ?? RetentionDays.ONE_MONTH });
    const role = this.createRole();
    this.function = this.createFunction(props, role);
    // The reference to the role orders the two already, and cfn-lint warns of a DependsOn that repeats it.
    this.function.node.defaultChild?.node.removeDependency(role);
    Validations.of(this.function).acknowledge(...ACKNOWLEDGED_RULES);
    this.alias = new lambda.Alias(this, "Alias", {
      aliasName: LAMBDA_ALIAS,
      version: this.function.currentVersion,
      provisionedConcurrentExecutions: props.provisionedConcurrency,
    });
    const origin = this.alias.addFunctionUrl({ authType: lambda.FunctionUrlAuthType.NONE }).url;
    // Every resource so far is needed for the URL to answer. The alarms below are not.
    // Plain RETAIN would outlive a first deploy that fails, and the function's name would then block the second.
    const policy = props.retain === false ? RemovalPolicy.DESTROY : RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE;
    for (const child of this.node.findAll().filter(CfnResource.isCfnResource)) child.applyRemovalPolicy(policy);
    const releaseOrigin = props.releases === false ? undefined : createRelease(this, this.function.currentVersion);
    this.alarms = createAlarms(this, this.function, props.alarmTopic);

    const ca = props.trust === "system" ? undefined : rootsOf("amazon");
    const blockFor = (url: string): string => Stack.of(this).toJsonString(conversionBlock({ url, ca }));
    // A Function URL ends with a slash.
    this.url = origin + convertPath(props.secretPath);
    this.caBundle = ca && encodeCaBundle(ca);
    this.conversion = blockFor(this.url);
    this.releaseUrl = releaseOrigin && releaseOrigin + convertPath(props.secretPath);
    this.releaseConversion = this.releaseUrl && blockFor(this.releaseUrl);
    this.createOutputs(props.outputPrefix);
  }

  private createFunction(props: ConversionFunctionProps, role: Role): lambda.Function {
    const outDir = mkdtempSync(join(tmpdir(), "crdshift-asset-"));
    try {
      const { name, warnings } = buildAsset({
        path: props.function,
        crds: props.crds,
        check: props.check !== false,
        outDir,
      });
      for (const [index, warning] of warnings.entries()) {
        // What a layer holds cannot be seen from here, and a warning that never goes away would fail "--strict".
        if (props.layers?.length && warning.includes("Add a layer")) Annotations.of(this).addInfo(warning);
        else Annotations.of(this).addWarningV2(`crdshift:build:${index}`, warning);
      }
      return new lambda.Function(this, "Handler", {
        functionName: props.functionName,
        description: describeFunction(this, name, props),
        code: lambda.Code.fromAsset(outDir),
        handler: "index.handler",
        runtime: lambda.Runtime.NODEJS_24_X,
        architecture: lambda.Architecture.ARM_64,
        memorySize: props.memorySize ?? 512,
        timeout: props.timeout ?? Duration.seconds(30),
        reservedConcurrentExecutions: props.reservedConcurrency,
        layers: props.layers && [...props.layers],
        role,
        logGroup: this.logGroup,
        environment: {
          ...props.environment,
          CRDSHIFT_METRICS_NAMESPACE: METRICS_NAMESPACE,
          ...(props.secretPath ? { CRDSHIFT_SECRET_PATH: props.secretPath } : {}),
          ...(props.allowedCidrs ? { CRDSHIFT_ALLOWED_CIDRS: props.allowedCidrs.join(",") } : {}),
        },
      });
    } finally {
      // The asset has been copied into the cloud assembly, unless staging is off.
      if (!this.node.tryGetContext(DISABLE_ASSET_STAGING_CONTEXT)) rmSync(outDir, { recursive: true, force: true });
    }
  }

  /** The policy is inline so that it is retained with the role. */
  private createRole(): Role {
    const actions = ["logs:CreateLogStream", "logs:PutLogEvents"];
    const statements = [new PolicyStatement({ actions, resources: [this.logGroup.logGroupArn] })];
    return new Role(this, "Role", {
      assumedBy: new ServicePrincipal("lambda.amazonaws.com"),
      inlinePolicies: { WriteLogs: new PolicyDocument({ statements }) },
    });
  }

  /** None is exported: an export cannot hold a CA bundle, and one in use would block every change to it. */
  private createOutputs(givenPrefix: string | undefined): void {
    const ids = this.node.scopes.slice(Stack.of(this).node.scopes.length).map(({ node }) => node.id);
    const prefix = givenPrefix ?? ids.join("").replace(/[^A-Za-z0-9]/g, "");
    const outputs = [
      ["Url", this.url, "The complete webhook URL"],
      ["CaBundle", this.caBundle, "Amazon's root certificates, in base64"],
      ["Conversion", this.conversion, "spec.conversion for each CRD of the function"],
      ["ReleaseUrl", this.releaseUrl, "The complete webhook URL of this release, which later deploys leave alone"],
      ["ReleaseConversion", this.releaseConversion, "spec.conversion with the URL of this release"],
    ] as const;
    for (const [name, value, description] of outputs) {
      if (value) new CfnOutput(this, `${name}Output`, { key: prefix + name, value, description });
    }
  }
}

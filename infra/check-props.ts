import { Annotations, Stack, Token } from "aws-cdk-lib";
import type { Construct } from "constructs";
import { concurrencyWarning } from "../src/install/lambda/concurrency.ts";
import { allowList, secretPrefix } from "../src/webhook/access.ts";
import type { ConversionFunctionProps } from "./props.ts";

/** From https://docs.aws.amazon.com/lambda/latest/dg/urls-configuration.html. */
const WITHOUT_FUNCTION_URLS = [
  ...["ap-east-2", "ap-south-2", "ap-southeast-4", "ap-southeast-5", "ap-southeast-6", "ap-southeast-7"],
  ...["ca-west-1", "eu-central-2", "eu-south-2", "il-central-1", "me-central-1"],
];

/** The context that turns the check off, for when AWS is ahead of the list. */
const ANY_REGION = "crdshift:anyRegion";

/** Throws for a region in which the deployment would fail halfway. */
function checkRegion(scope: Construct): void {
  const given = Stack.of(scope).region;
  // A stack without a region goes to the one that the CDK's command line names in this variable.
  const region = Token.isUnresolved(given) ? process.env.CDK_DEFAULT_REGION : given;
  if (!WITHOUT_FUNCTION_URLS.includes(region ?? "") || String(scope.node.tryGetContext(ANY_REGION)) === "true") return;
  throw new Error(
    `The region ${region} has no Lambda Function URLs. Deploy to a neighbouring region, or to pods. ` +
      `If AWS has added them since, pass "-c ${ANY_REGION}=true".`,
  );
}

const SHORT_SECRET = 16;

/** The variables that the construct sets itself, since the outputs and the alarms must agree with them. */
const OWN_VARIABLES = {
  CRDSHIFT_SECRET_PATH: 'use the option "secretPath"',
  CRDSHIFT_ALLOWED_CIDRS: 'use the option "allowedCidrs"',
  CRDSHIFT_METRICS_NAMESPACE: "the alarms depend on it",
};

function checkGuards({ secretPath, allowedCidrs }: ConversionFunctionProps): void {
  if (Token.isUnresolved(secretPath) || Token.isUnresolved(allowedCidrs) || Token.isUnresolved(String(allowedCidrs))) {
    throw new Error(
      "secretPath and allowedCidrs must be known at synth. A value that changes later would publish no version, " +
        "and the URL would go on using the old one.",
    );
  }
  // Either one empty, as from an unset variable, would leave the function open without a word.
  if (secretPath === "") throw new Error("secretPath is empty. Give a secret, or leave the option out.");
  if (allowedCidrs?.length === 0) throw new Error("allowedCidrs is empty. Give a range, or leave the option out.");
  secretPrefix(secretPath);
  if (allowedCidrs) allowList(allowedCidrs);
}

function checkConcurrency({ provisionedConcurrency, reservedConcurrency, releases }: ConversionFunctionProps): void {
  for (const [name, count] of Object.entries({ provisionedConcurrency, reservedConcurrency })) {
    if (count !== undefined && !Token.isUnresolved(count) && !(Number.isInteger(count) && count >= 1)) {
      throw new Error(`${name} is ${count}. Give a whole number of at least 1, or leave the option out.`);
    }
  }
  if ([provisionedConcurrency, reservedConcurrency].some(Token.isUnresolved)) return;
  if ((provisionedConcurrency ?? 0) > (reservedConcurrency ?? Number.POSITIVE_INFINITY)) {
    throw new Error("provisionedConcurrency is above reservedConcurrency, which Lambda refuses. Raise the latter.");
  }
  if (releases !== false && provisionedConcurrency !== undefined && provisionedConcurrency === reservedConcurrency) {
    throw new Error(
      'provisionedConcurrency gives all of reservedConcurrency to the alias "live", so every call of a release would be throttled. ' +
        'Raise reservedConcurrency, or set "releases: false".',
    );
  }
}

/** By the id with which a user can acknowledge each. */
function warningsOf(props: ConversionFunctionProps): Record<string, string | false | undefined> {
  const { secretPath, reservedConcurrency: reserved, provisionedConcurrency: warm, releases = true } = props;
  // Releases share what the warm instances of `live` leave of the reservation.
  const [subject, usable] =
    releases && reserved && warm
      ? ["reservedConcurrency less provisionedConcurrency", reserved - warm]
      : ["reservedConcurrency", reserved];
  return {
    shortSecretPath:
      secretPath !== undefined &&
      secretPath.length < SHORT_SECRET &&
      'secretPath is short enough to guess. Make one with "openssl rand -hex 16".',
    lowConcurrency: ![reserved, warm].some(Token.isUnresolved) && concurrencyWarning(subject, usable),
    coldReleases:
      releases &&
      warm !== undefined &&
      'provisionedConcurrency warms the alias "live", and cannot warm the release that clusters call. ' +
        'Leave it out, or wire with --no-pin and set "releases: false".',
  };
}

/** Fails the synth for what would otherwise fail the deployment, or the function at its first call. */
export function checkProps(scope: Construct, props: ConversionFunctionProps): void {
  try {
    if (typeof props?.function !== "string") throw new Error('Give "function": a folder or an index file.');
    if (![undefined, "amazon", "system"].includes(props.trust)) throw new Error('trust takes "amazon" or "system".');
    for (const [name, remedy] of Object.entries(OWN_VARIABLES)) {
      if (props.environment?.[name] !== undefined) throw new Error(`environment may not set ${name}: ${remedy}.`);
    }
    checkGuards(props);
    checkConcurrency(props);
    checkRegion(scope);
  } catch (error) {
    throw new Error(`${scope.node.path}: ${(error as Error).message}`);
  }
  for (const [id, message] of Object.entries(warningsOf(props))) {
    if (message) Annotations.of(scope).addWarningV2(`crdshift:${id}`, message);
  }
}

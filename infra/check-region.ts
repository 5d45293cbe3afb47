import { Stack, Token } from "aws-cdk-lib";
import type { Construct } from "constructs";

/** From https://docs.aws.amazon.com/lambda/latest/dg/urls-configuration.html. */
const WITHOUT_FUNCTION_URLS = [
  ...["ap-east-2", "ap-south-2", "ap-southeast-4", "ap-southeast-5", "ap-southeast-6", "ap-southeast-7"],
  ...["ca-west-1", "eu-central-2", "eu-south-2", "il-central-1", "me-central-1"],
];

/** The context that turns the check off, for when AWS is ahead of the list. */
const ANY_REGION = "crdshift:anyRegion";

/** Throws for a region in which the deployment would fail halfway. */
export function checkRegion(scope: Construct): void {
  const given = Stack.of(scope).region;
  // A stack without a region goes to the one that the CDK's command line names in this variable.
  const region = Token.isUnresolved(given) ? process.env.CDK_DEFAULT_REGION : given;
  if (!WITHOUT_FUNCTION_URLS.includes(region ?? "") || String(scope.node.tryGetContext(ANY_REGION)) === "true") return;
  throw new Error(
    `The region ${region} has no Lambda Function URLs. Deploy to a neighbouring region, or to pods. ` +
      `If AWS has added them since, pass "-c ${ANY_REGION}=true".`,
  );
}

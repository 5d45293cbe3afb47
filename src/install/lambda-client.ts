import { LambdaClient } from "@aws-sdk/client-lambda";
import { EndpointOptionError } from "./address.ts";
import { explainAwsError } from "./lambda-errors.ts";

const REFERENCE = /^((?:arn:[a-z-]+:lambda:([a-z0-9-]+):\d{12}:function:)?[\w-]{1,64})(?::([\w-]+))?$/;

/** What the flags `--lambda`, `--region` and `--profile` say. */
export interface LambdaChoice {
  /** `NAME`, `NAME:QUALIFIER` or an ARN. */
  readonly lambda: string;
  readonly region?: string;
  readonly profile?: string;
}

/** A function in an account. The names are those of the SDK's inputs. */
export interface LambdaTarget {
  readonly client: LambdaClient;
  readonly FunctionName: string;
  /** An alias, or the number of a release. */
  readonly Qualifier: string | undefined;
  readonly region: string;
}

export function ignoreMissing(error: Error): undefined {
  if (error.name !== "ResourceNotFoundException") throw error;
}

/**
 * Makes requests about the chosen function, and explains a failure of the SDK. `permissions` are the IAM actions that
 * they take, without `lambda:`.
 */
export async function askLambda<T>(
  choice: LambdaChoice,
  permissions: readonly string[],
  ask: (target: LambdaTarget) => Promise<T>,
): Promise<T> {
  const [, FunctionName, arnRegion, Qualifier] = REFERENCE.exec(choice.lambda) ?? [];
  if (!FunctionName) {
    throw new EndpointOptionError(`--lambda takes NAME, NAME:ALIAS or an ARN, not ${JSON.stringify(choice.lambda)}.`);
  }
  if (arnRegion && choice.region && arnRegion !== choice.region) {
    throw new EndpointOptionError(`--region is ${choice.region}, but the ARN names the region ${arnRegion}.`);
  }
  // The SDK's notice about future Node versions is nothing that a user of this command can act on.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  let region = arnRegion ?? choice.region ?? (process.env.AWS_REGION || process.env.AWS_DEFAULT_REGION || undefined);
  let client: LambdaClient | undefined;
  try {
    const requestHandler = { connectionTimeout: 5_000, socketTimeout: 15_000 };
    client = new LambdaClient({ region, profile: choice.profile, requestHandler });
    region = await client.config.region();
    return await ask({ client, FunctionName, Qualifier, region });
  } catch (error) {
    throw explainAwsError(error, choice.lambda, region, permissions);
  } finally {
    client?.destroy();
  }
}

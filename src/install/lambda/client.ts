import { LambdaClient } from "@aws-sdk/client-lambda";
import { EndpointOptionError } from "../endpoint.ts";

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

const SIGN_IN = 'Sign in again, as with "aws sso login", or choose others with --profile.';

/** Turns a failure of the AWS SDK into a message with a remedy. */
function explainAwsError(
  error: unknown,
  name: string,
  region: string | undefined,
  permissions: readonly string[],
): Error {
  const { name: type, message, code } = error as NodeJS.ErrnoException;
  const explained = (text: string): Error => new Error(text, { cause: error });
  if (/^Region is missing/.test(message)) {
    return explained(`No AWS region is set. Give the region of ${name} with --region or AWS_REGION.`);
  }
  if (/expired/i.test(`${type} ${message}`) && !/signature expired|certificate/i.test(message)) {
    return explained(`Your AWS credentials have expired. ${SIGN_IN}`);
  }
  if (type === "CredentialsProviderError" || type === "TokenProviderError") {
    return explained(`No AWS credentials were found (${message}). ${SIGN_IN}`);
  }
  if (/^(UnrecognizedClient|InvalidSignature|InvalidClientTokenId)/.test(type)) {
    return explained(
      `AWS does not accept your credentials in the region ${region} (${message}). ` +
        `If your account has not enabled that region, check --region. Otherwise: ${SIGN_IN}`,
    );
  }
  if (type.startsWith("AccessDenied")) {
    const actions = permissions.map((action) => `lambda:${action}`).join(", ");
    const verb = permissions.some((action) => action.startsWith("Delete")) ? "change" : "inspect";
    return explained(`You may not ${verb} the Lambda function ${name} (${message}). It takes ${actions}.`);
  }
  if (type === "ResourceNotFoundException") {
    return explained(
      `The Lambda function ${name} was not found in the region ${region}. If it is in another region or account, ` +
        'give --region or --profile; else deploy it with "npx cdk deploy".',
    );
  }
  if (type === "TimeoutError" || /^E[A-Z_]+$/.test(code ?? "")) {
    return explained(
      `Lambda in the region ${region} cannot be reached (${message || code}). Check --region and your network.`,
    );
  }
  return explained(`A request about the Lambda function ${name} in the region ${region} failed: ${type}: ${message}`);
}

export function ignoreMissing(error: Error): undefined {
  if (error.name !== "ResourceNotFoundException") throw error;
}

/**
 * Makes requests about the chosen function, and explains a failure of the SDK. `permissions` are the IAM actions that
 * the requests need, without `lambda:`.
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

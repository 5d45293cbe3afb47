const SIGN_IN = 'Sign in again, as with "aws sso login", or choose others with --profile.';

/** Turns a failure of the AWS SDK into a message with a remedy. */
export function explainAwsError(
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

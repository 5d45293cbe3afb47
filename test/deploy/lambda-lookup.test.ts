import { once } from "node:events";
import { createServer } from "node:http";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { resolveEndpoint } from "../../src/deploy/endpoint.ts";
import { rootsOf } from "../../src/deploy/roots.ts";
import { awsEnvironment } from "../support/aws.ts";

const ORIGIN = "https://abc.lambda-url.us-east-1.on.aws/";
const ARN = "arn:aws:lambda:us-east-1:123456789012:function:users";
const URL_CONFIG = { FunctionUrl: ORIGIN, AuthType: "NONE", FunctionArn: `${ARN}:live` };
const allow = (Action, Condition) => ({ Effect: "Allow", Principal: "*", Action, Condition });
const INVOKE_URL = allow("lambda:InvokeFunctionUrl", { StringEquals: { "lambda:FunctionUrlAuthType": "NONE" } });
const INVOKE = allow("lambda:InvokeFunction", { Bool: { "lambda:InvokedViaFunctionUrl": "true" } });
const policy = (...Statement) => ({ Policy: JSON.stringify({ Statement }) });
const active = (more = {}) => ({ Configuration: { State: "Active", ...more } });

const HEALTHY = {
  users: active(),
  "users?Qualifier=live": active(),
  "users/url?Qualifier=live": URL_CONFIG,
  "users/policy?Qualifier=live": policy(INVOKE_URL, INVOKE),
  "users/urls": { FunctionUrlConfigs: [] },
};

function useEnvironment(environment) {
  for (const [name, value] of Object.entries(environment)) vi.stubEnv(name, value);
}
afterEach(() => vi.unstubAllEnvs());

/** Looks a function up in a Lambda API on loopback that has these answers, by path. moto cannot give most of them. */
async function lookUp(answers, options = {}) {
  const server = createServer((request, response) => {
    const path = decodeURIComponent(request.url).split("/functions/")[1].replace(ARN, "users");
    const { status = 200, type, ...body } = answers[path] ?? { status: 404, type: "ResourceNotFoundException" };
    response.writeHead(status, type ? { "x-amzn-errortype": type } : {}).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  useEnvironment(awsEnvironment(server.address().port));
  return resolveEndpoint({ lambda: "users", ...options });
}

test.each(["users", "users:live", ARN, `${ARN}:live`])(
  "%s gives the alias's URL and Amazon's roots",
  async (lambda) => {
    expect(await lookUp(HEALTHY, { lambda })).toEqual({ url: `${ORIGIN}convert`, ca: rootsOf("amazon") });
  },
);

test("the secret path is that of the version behind the alias", async () => {
  const secret = (CRDSHIFT_SECRET_PATH) => active({ Environment: { Variables: { CRDSHIFT_SECRET_PATH } } });
  const { url } = await lookUp({ ...HEALTHY, users: secret("next"), "users?Qualifier=live": secret("current") });
  expect(url).toBe(`${ORIGIN}current/convert`);
});

test("a function that was deployed without our alias is found by its only URL", async () => {
  const urls = { FunctionUrlConfigs: [{ ...URL_CONFIG, FunctionArn: ARN }] };
  const { url } = await lookUp({ users: active(), "users/urls": urls, "users/policy": policy(INVOKE_URL, INVOKE) });
  expect(url).toBe(`${ORIGIN}convert`);
});

const refusal = (type, message) => ({ users: { status: 403, type, message } });
const granting = (...statements) => ({ "users/policy?Qualifier=live": policy(...statements) });
const forIam = allow("lambda:InvokeFunctionUrl", { StringEquals: { "lambda:FunctionUrlAuthType": "AWS_IAM" } });

test.each([
  [{ users: undefined }, /users was not found in the region us-east-1.*--region/],
  [refusal("ExpiredTokenException", "The security token included in the request is expired"), /have expired/],
  [refusal("UnrecognizedClientException", "The security token is invalid"), /does not accept your credentials/],
  [refusal("AccessDeniedException", "not authorized"), /may not inspect.*lambda:GetPolicy/],
  [{ "users/url?Qualifier=live": undefined }, /has no Function URL/],
  [{ "users/url?Qualifier=live": { ...URL_CONFIG, AuthType: "AWS_IAM" } }, /AWS_IAM.*sends no credentials/],
  [{ "users?Qualifier=live": active({ State: "Pending" }) }, /is Pending.*Try again/],
  [{ "users?Qualifier=live": active({ LastUpdateStatus: "Failed" }) }, /failed its last update/],
  [{ "users?Qualifier=live": active({ Environment: { Error: { Message: "KMS" } } }) }, /environment/],
  [{ users: { ...active(), Concurrency: { ReservedConcurrentExecutions: 0 } } }, /every call is throttled/],
  [granting(INVOKE_URL), /does not grant lambda:InvokeFunction to/],
  [granting(forIam, INVOKE), /does not grant lambda:InvokeFunctionUrl to/],
  [granting(INVOKE_URL, { ...INVOKE, Principal: { AWS: "123456789012" } }), /grant lambda:InvokeFunction to/],
  [{ "users/policy?Qualifier=live": undefined }, /lambda:InvokeFunctionUrl and lambda:InvokeFunction/],
])("a function that cannot be used is refused with the cause (%#)", async (change, message) => {
  await expect(lookUp({ ...HEALTHY, ...change })).rejects.toThrow(message);
});

test.each([
  [{ AWS_REGION: undefined }, /No AWS region is set/],
  [{ AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined }, /No AWS credentials were found/],
  [{}, /Lambda in the region us-east-1 cannot be reached/],
])("a machine that is not set up for AWS is told what it lacks (%#)", async (change, message) => {
  useEnvironment({ ...awsEnvironment(), ...change });
  await expect(resolveEndpoint({ lambda: "users" })).rejects.toThrow(message);
});

import { expect, test } from "vitest";
import { rootsOf } from "../../src/install/certificates.ts";
import { resolveEndpoint } from "../../src/install/resolve-endpoint.ts";
import { awsEnvironment } from "../support/aws.ts";
import { ARN, useEnvironment, useLambdaApi } from "./lambda-api.ts";

const ORIGIN = "https://abc.lambda-url.us-east-1.on.aws/";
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

async function lookUp(answers, options = {}) {
  await useLambdaApi(answers);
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

const release = (id, more = {}) => ({
  [`users?Qualifier=release-${id}`]: active({ Version: id, ...more }),
  [`users/url?Qualifier=release-${id}`]: { ...URL_CONFIG, FunctionUrl: ORIGIN.replace("abc", `r${id}`) },
  [`users/policy?Qualifier=release-${id}`]: policy(INVOKE_URL, INVOKE),
});
const RELEASED = {
  ...HEALTHY,
  "users?Qualifier=live": active({ Version: "7" }),
  ...release("7"),
  ...release("6", { Environment: { Variables: { CRDSHIFT_SECRET_PATH: "former" } } }),
};

test.each([
  [{}, "r7", "convert"],
  [{ lambda: "users:live" }, "r7", "convert"],
  [{ pin: false }, "abc", "convert"],
  [{ pin: true }, "r7", "convert"],
  [{ lambda: "users:6" }, "r6", "former/convert"],
  [{ lambda: "users:release-6", pin: true }, "r6", "former/convert"],
])("among releases, %j gives the host %s and the path %s", async (options, host, path) => {
  const { url, pinned = false } = await lookUp(RELEASED, options);
  expect([url, pinned]).toEqual([ORIGIN.replace("abc", host) + path, host !== "abc"]);
});

test("a function without releases gives its one URL, and cannot be pinned", async () => {
  const answers = { ...HEALTHY, "users?Qualifier=live": active({ Version: "7" }) };
  expect((await lookUp(answers)).url).toBe(`${ORIGIN}convert`);
  await expect(lookUp(answers, { pin: true })).rejects.toThrow(/no URL for release-7.*"releases: false"/);
});

const quota = (UnreservedConcurrentExecutions) => ({
  "account-settings": { AccountLimit: { UnreservedConcurrentExecutions } },
});
const reserving = (ReservedConcurrentExecutions) => ({
  users: { ...active(), Concurrency: { ReservedConcurrentExecutions } },
});

test.each([
  ["a new account's quota", quota(10), [/quota in us-east-1 is 10, so Lambda throttles above 100 calls a second/]],
  ["a small reservation", { ...quota(995), ...reserving(5) }, [/reserved concurrency of users is 5.*above 50 calls/]],
  ["the usual quota", quota(1000), []],
  ["a reservation that leaves the others little", { ...quota(10), ...reserving(990) }, []],
  ["a quota that may not be read", { "account-settings": { status: 403, type: "AccessDeniedException" } }, []],
])("a concurrency that would throttle a cache fill is warned about: %s", async (_, change, expected) => {
  const warnings = [];
  await lookUp({ ...HEALTHY, ...change }, { onWarning: (text) => warnings.push(text) });
  expect(warnings).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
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

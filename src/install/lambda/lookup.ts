import {
  type FunctionConfiguration,
  type FunctionUrlConfig,
  GetAccountSettingsCommand,
  GetFunctionCommand,
  GetFunctionUrlConfigCommand,
  GetPolicyCommand,
  ListFunctionUrlConfigsCommand,
} from "@aws-sdk/client-lambda";
import { getOwn, type Json } from "../../core/json/value.ts";
import { convertPath, LAMBDA_ALIAS, RELEASE_PREFIX } from "../../function/names.ts";
import { askLambda, ignoreMissing, type LambdaChoice, type LambdaTarget } from "./client.ts";
import { concurrencyWarning } from "./concurrency.ts";

const PERMISSIONS = ["GetFunction", "GetFunctionUrlConfig", "ListFunctionUrlConfigs", "GetPolicy"];

const STATE_REMEDIES: Record<string, string> = {
  Pending: "Try again shortly.",
  Inactive: "Call it once to wake it, and try again.",
};

interface LambdaFacts {
  readonly region: string;
  /** The alias that was looked at. */
  readonly alias: string | undefined;
  readonly urls: readonly Partial<FunctionUrlConfig>[];
  readonly configuration?: FunctionConfiguration;
  readonly policy?: string;
  readonly reservedConcurrency?: number;
  /** What the account's functions without a reservation share. Undefined if it may not be read. */
  readonly sharedConcurrency?: number;
}

/** The alias to call, if one is chosen. A number means that release, and an alias the release behind it, as `pin` allows. */
async function chosenAlias(
  { client, FunctionName, Qualifier }: LambdaTarget,
  pin: boolean | undefined,
): Promise<string | undefined> {
  if (/^\d+$/.test(Qualifier ?? "")) return RELEASE_PREFIX + Qualifier;
  if (pin === false) return Qualifier;
  const behindAlias = client.send(new GetFunctionCommand({ FunctionName, Qualifier: Qualifier ?? LAMBDA_ALIAS }));
  const version = (await (pin ? behindAlias : behindAlias.catch(ignoreMissing)))?.Configuration?.Version;
  const release = RELEASE_PREFIX + version;
  if (pin) return release;
  const findUrl = new GetFunctionUrlConfigCommand({ FunctionName, Qualifier: release });
  return version && (await client.send(findUrl).catch(ignoreMissing)) ? release : Qualifier;
}

async function gather(target: LambdaTarget, pin: boolean | undefined): Promise<LambdaFacts> {
  const { client, FunctionName, region } = target;
  const { Concurrency } = await client.send(new GetFunctionCommand({ FunctionName }));
  const alias = await chosenAlias(target, pin);
  let Qualifier: string | undefined = alias ?? LAMBDA_ALIAS;
  const url = await client.send(new GetFunctionUrlConfigCommand({ FunctionName, Qualifier })).catch(ignoreMissing);
  let urls: LambdaFacts["urls"] = url ? [url] : [];
  if (!url && !alias) {
    // It was deployed by other means than our construct.
    urls = (await client.send(new ListFunctionUrlConfigsCommand({ FunctionName }))).FunctionUrlConfigs ?? [];
    Qualifier = urls[0]?.FunctionArn?.split(":")[7];
  }
  if (urls.length !== 1) return { region, alias, urls };
  const [details, policy, account] = await Promise.all([
    client.send(new GetFunctionCommand({ FunctionName, Qualifier })),
    client.send(new GetPolicyCommand({ FunctionName, Qualifier })).catch(ignoreMissing),
    // This permission is on the whole account, and the quota gives no more than a warning.
    client.send(new GetAccountSettingsCommand()).catch(() => undefined),
  ]);
  return {
    region,
    alias,
    urls,
    configuration: details.Configuration,
    policy: policy?.Policy,
    reservedConcurrency: Concurrency?.ReservedConcurrentExecutions,
    sharedConcurrency: account?.AccountLimit?.UnreservedConcurrentExecutions,
  };
}

/** A caller without credentials needs both of these permissions. */
const PUBLIC_ACTIONS = ["lambda:InvokeFunctionUrl", "lambda:InvokeFunction"];

/** The condition keys that such a call satisfies, with their values. */
const PUBLIC_CALL: Record<string, string> = {
  "lambda:functionurlauthtype": "NONE",
  "lambda:invokedviafunctionurl": "true",
};

/** A policy may spell a list of one as that item. */
const list = (value: Json | undefined): Json[] => [value ?? []].flat();

function allowsAnyone(statement: Json, action: string): boolean {
  const principal = getOwn(statement, "Principal");
  const conditions = Object.values(getOwn(statement, "Condition") ?? {}).flatMap((test) => Object.entries(test ?? {}));
  return (
    getOwn(statement, "Effect") === "Allow" &&
    list(getOwn(principal, "AWS") ?? principal).includes("*") &&
    list(getOwn(statement, "Action")).some((given) => given === action || given === "lambda:*" || given === "*") &&
    conditions.every(([key, values]) => {
      // A condition on anything else, such as the caller's address, cannot be judged from here.
      const actual = PUBLIC_CALL[key.toLowerCase()];
      return actual === undefined || [values].flat().map(String).includes(actual);
    })
  );
}

/** The permissions that a function's resource policy lacks for a public Function URL. */
function missingPermissions(policy: string | undefined): string[] {
  const statements = list(getOwn(JSON.parse(policy ?? "{}"), "Statement"));
  return PUBLIC_ACTIONS.filter((action) => !statements.some((statement) => allowsAnyone(statement, action)));
}

/** Why an API server could not use this function. */
function problemOf({ alias, urls, configuration, policy, reservedConcurrency }: LambdaFacts): string | undefined {
  const redeploy = 'Deploy it with "npx cdk deploy".';
  if (urls.length === 0 && alias?.startsWith(RELEASE_PREFIX)) {
    return `has no URL for ${alias}. "crdshift releases" lists those that it has, and each deploy adds one, unless it has "releases: false".`;
  }
  if (urls.length === 0) return `has no Function URL. ${redeploy}`;
  if (urls.length > 1) {
    return `has several Function URLs. Give one of these: ${urls.map((url) => url.FunctionArn).join(", ")}.`;
  }
  if (urls[0]?.AuthType !== "NONE") {
    return `has a URL with the auth type ${urls[0]?.AuthType}, but the API server sends no credentials. Set it to NONE.`;
  }
  const { State, StateReason, LastUpdateStatus, LastUpdateStatusReason, Environment } = configuration ?? {};
  if (State !== undefined && State !== "Active") {
    return `is ${State}, not Active (${StateReason ?? "no reason is given"}). ${STATE_REMEDIES[State] ?? redeploy}`;
  }
  if (LastUpdateStatus === "Failed") return `failed its last update (${LastUpdateStatusReason}). ${redeploy}`;
  if (reservedConcurrency === 0) {
    return "has a reserved concurrency of 0, so every call is throttled. Raise it or remove it.";
  }
  if (Environment?.Error) {
    return `has an environment that you may not read, and a secret path may be in it (${Environment.Error.Message}). Use --url.`;
  }
  const missing = missingPermissions(policy);
  if (missing.length === 0) return undefined;
  return (
    `does not grant ${missing.join(" and ")} to everyone, so its URL answers 403. ` +
    'Restore what is missing with "aws lambda add-permission".'
  );
}

/** The complete webhook URL behind a Function URL, with the secret path of the version that answers there. */
export function webhookUrl(functionUrl: string, version: FunctionConfiguration | undefined): string {
  return `${functionUrl.replace(/\/$/, "")}/${convertPath(version?.Environment?.Variables?.CRDSHIFT_SECRET_PATH)}`;
}

/** The webhook URL of a function, once it is known to be callable. It is not called. */
export async function findLambdaUrl(
  options: LambdaChoice & { readonly pin?: boolean; readonly onWarning?: (message: string) => void },
): Promise<{ url: string; pinned?: true }> {
  const facts = await askLambda(options, PERMISSIONS, (target) => gather(target, options.pin));
  const problem = problemOf(facts);
  if (problem) throw new Error(`The Lambda function ${options.lambda} in the region ${facts.region} ${problem}`);
  const warning =
    facts.reservedConcurrency === undefined
      ? concurrencyWarning(`The account's unreserved concurrency quota in ${facts.region}`, facts.sharedConcurrency)
      : concurrencyWarning(`The reserved concurrency of ${options.lambda}`, facts.reservedConcurrency);
  if (warning) options.onWarning?.(warning);
  const url = webhookUrl(facts.urls[0]?.FunctionUrl ?? "", facts.configuration);
  return facts.alias?.startsWith(RELEASE_PREFIX) ? { url, pinned: true } : { url };
}

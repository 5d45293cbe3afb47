import { getOwn, isObject, type Json } from "../core/json/value.ts";
import { readText } from "../files/read.ts";
import { deployedName, NAME_PREFIX } from "../function/names.ts";

export interface Deployment {
  /** The stack, and after a slash the prefix of the outputs if they have one. */
  readonly name: string;
  readonly url: string;
  /** The URL of the release that was deployed, unless the stack has `releases: false`. */
  readonly releaseUrl?: string;
  readonly caBundle?: string;
  /** Whether the deployment chose to have no CA. */
  readonly systemTrust: boolean;
}

function deploymentsOf(stack: string, outputs: Json): Deployment[] {
  const output = (key: string): string | undefined => {
    const value = getOwn(outputs, key);
    return typeof value === "string" && value !== "" ? value : undefined;
  };
  const hasBlock = (prefix: string): boolean => getOwn(outputs, `${prefix}Conversion`) !== undefined;
  // "FooReleaseUrl" is the release of the construct "Foo", unless a construct "FooRelease" has a CaBundle beside it.
  const isRelease = (prefix: string): boolean =>
    prefix.endsWith("Release") &&
    output(prefix.replace(/Release$/, "Url")) !== undefined &&
    !output(`${prefix}CaBundle`);
  return Object.entries(isObject(outputs) ? outputs : {}).flatMap(([key, url]) => {
    if (!key.endsWith("Url") || typeof url !== "string") return [];
    const prefix = key.slice(0, -"Url".length);
    // Other constructs name their outputs "...Url" too.
    if ((prefix !== "" && !hasBlock(prefix)) || isRelease(prefix)) return [];
    const caBundle = output(`${prefix}CaBundle`);
    return {
      name: prefix ? `${stack}/${prefix}` : stack,
      url,
      releaseUrl: isRelease(`${prefix}Release`) ? output(`${prefix}ReleaseUrl`) : undefined,
      caBundle,
      systemTrust: hasBlock(prefix) && !caBundle,
    };
  });
}

function parse(file: string): Json {
  const text = readText(file);
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(`${file} is not JSON. Give the file that "cdk deploy --outputs-file" wrote.`);
  }
}

/** Finds a function among the stacks of the file that `cdk deploy --outputs-file` writes. */
export function readDeployment(file: string, choice: { functionName?: string; stack?: string }): Deployment {
  const stacks = parse(file);
  const all = Object.entries(isObject(stacks) ? stacks : {}).flatMap((entry) => deploymentsOf(...entry));
  if (all.length === 0) {
    throw new Error(`${file} holds no stack with a Url output. Write it with "cdk deploy --outputs-file ${file}".`);
  }
  const { functionName, stack } = choice;
  const own = functionName === undefined ? undefined : deployedName(functionName);
  const wanted = stack ?? own;
  let found = all.filter(({ name }) => name === wanted || name.startsWith(`${wanted}/`));
  // Each deploy overwrites the file, so a lone stack that is named after another function is not taken for this one.
  if (found.length === 0 && !stack) found = all.filter(({ name }) => !own || !name.startsWith(NAME_PREFIX));
  if (found[0] && found.length === 1) return found[0];
  const problem = found.length === 0 ? `has no outputs of the stack ${wanted}` : "holds several functions";
  throw new Error(`${file} ${problem}. Choose one with --stack: ${all.map(({ name }) => name).join(", ")}.`);
}

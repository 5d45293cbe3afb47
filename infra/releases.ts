import { CfnResource, Lazy, RemovalPolicy, Stack } from "aws-cdk-lib";
import { Alias, FunctionUrlAuthType, type Version } from "aws-cdk-lib/aws-lambda";
import type { Construct } from "constructs";
import { hash } from "../src/core/json/hash.ts";
import { RELEASE_PREFIX } from "../src/function/names.ts";
import type { ConversionFunctionProps } from "./props.ts";

/** The CDK ends the logical id of a version with a hash of the function's code and settings, of this length. */
const HASH_LENGTH = 32;
const MAX_LOGICAL_ID = 255;

/**
 * Lambda refuses to publish a function that has not changed, and to create an alias that exists. The template asks for the
 * one when a stack gains an `env` or another bootstrap qualifier, and for the other when releases come back on. The
 * description therefore holds a hash of these settings, so that each of them changes the function too.
 */
export function describeFunction(scope: Construct, name: string, { releases }: ConversionFunctionProps): string {
  const { environment, synthesizer } = Stack.of(scope);
  const settings = hash([environment, synthesizer.bootstrapQualifier ?? "", releases !== false], 8);
  return `Kubernetes conversion webhook (crdshift): ${name.slice(0, 200)} [${settings}]`;
}

/**
 * Gives a version an alias, a Function URL and both permissions of its own, and returns that URL.
 *
 * Their logical ids share the version's hash. So the next deploy takes them out of the template and retains them, and
 * never updates them. The alias is named for the version's number, which Lambda does not reuse: a name made of the hash
 * would collide when an earlier commit is deployed again.
 */
export function createRelease(scope: Construct, version: Version): string {
  const stack = Stack.of(scope);
  const alias = new Alias(scope, "Release", { aliasName: RELEASE_PREFIX + version.version, version });
  const { url } = alias.addFunctionUrl({ authType: FunctionUrlAuthType.NONE });
  const published = version.node.defaultChild as CfnResource;
  const resources = alias.node.findAll().filter(CfnResource.isCfnResource);
  for (const resource of resources) {
    const stem = stack.getLogicalId(resource).slice(HASH_LENGTH - MAX_LOGICAL_ID);
    // The hash is known only at synth, since the function can be changed until then.
    const produce = (): string => stem + stack.resolve(published.logicalId).slice(-HASH_LENGTH);
    resource.overrideLogicalId(Lazy.uncachedString({ produce }));
  }
  // Also with `retain: false`, or each deploy would delete the URL that clusters call. They go when the function does.
  for (const resource of [published, ...resources])
    resource.applyRemovalPolicy(RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE);
  return url;
}

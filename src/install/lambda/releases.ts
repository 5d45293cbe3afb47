import {
  type AliasConfiguration,
  DeleteAliasCommand,
  DeleteFunctionCommand,
  DeleteFunctionUrlConfigCommand,
  GetFunctionCommand,
  GetFunctionUrlConfigCommand,
  paginateListAliases,
} from "@aws-sdk/client-lambda";
import { RELEASE_PREFIX } from "../../function/names.ts";
import { askLambda, ignoreMissing, type LambdaChoice, type LambdaTarget } from "./client.ts";
import { webhookUrl } from "./lookup.ts";

const TO_LIST = ["ListAliases", "GetFunction", "GetFunctionUrlConfig"];
const TO_DELETE = ["DeleteFunctionUrlConfig", "DeleteAlias", "DeleteFunction"];

/** A published version of a Lambda function that has an alias `release-<id>`. */
export interface LambdaRelease {
  /** The version's number. */
  readonly id: string;
  /** The complete webhook URL. It and the date are undefined if a deletion stopped halfway. */
  readonly url: string | undefined;
  readonly created: string | undefined;
  /** The other aliases of that version, such as `live`. */
  readonly aliases: readonly string[];
}

async function describeRelease(
  { client, FunctionName }: LambdaTarget,
  id: string,
  aliases: readonly AliasConfiguration[],
): Promise<LambdaRelease> {
  const input = { FunctionName, Qualifier: RELEASE_PREFIX + id };
  const config = await client.send(new GetFunctionUrlConfigCommand(input)).catch(ignoreMissing);
  const { Configuration } = await client.send(new GetFunctionCommand(input));
  const others = aliases.filter(({ Name, FunctionVersion }) => FunctionVersion === id && Name !== input.Qualifier);
  return {
    id,
    url: config?.FunctionUrl && webhookUrl(config.FunctionUrl, Configuration),
    created: config?.CreationTime,
    aliases: others.map(({ Name }) => String(Name)),
  };
}

/** The releases of a function, the newest first. */
export function listReleases(choice: LambdaChoice): Promise<LambdaRelease[]> {
  return askLambda(choice, TO_LIST, async (target) => {
    const aliases: AliasConfiguration[] = [];
    for await (const page of paginateListAliases(target, { FunctionName: target.FunctionName })) {
      aliases.push(...(page.Aliases ?? []));
    }
    const ids = aliases
      .filter(({ Name, FunctionVersion }) => Name === RELEASE_PREFIX + FunctionVersion)
      .map(({ FunctionVersion }) => Number(FunctionVersion));
    const releases: LambdaRelease[] = [];
    // One after another, since Lambda admits 15 such requests a second.
    for (const id of ids.sort((a, b) => b - a)) releases.push(await describeRelease(target, String(id), aliases));
    return releases;
  });
}

/** Deletes a release's URL, its alias with the permissions, and its version. */
export function deleteRelease(choice: LambdaChoice, { id, url }: LambdaRelease): Promise<void> {
  return askLambda(choice, TO_DELETE, async ({ client, FunctionName }) => {
    const alias = RELEASE_PREFIX + id;
    if (url) await client.send(new DeleteFunctionUrlConfigCommand({ FunctionName, Qualifier: alias }));
    await client.send(new DeleteAliasCommand({ FunctionName, Name: alias }));
    await client.send(new DeleteFunctionCommand({ FunctionName, Qualifier: id }));
  });
}

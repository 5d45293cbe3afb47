import type { Duration } from "aws-cdk-lib";
import type { ILayerVersion } from "aws-cdk-lib/aws-lambda";
import type { RetentionDays } from "aws-cdk-lib/aws-logs";
import type { ITopic } from "aws-cdk-lib/aws-sns";

export interface ConversionFunctionProps {
  /** The function's folder or its index file. */
  readonly function: string;

  /**
   * Files or folders that hold the function's full CRDs.
   * @default the `crds` folder of the function
   */
  readonly crds?: readonly string[];

  /**
   * The name of the Lambda function. Changing it gives a new URL.
   * @default CloudFormation chooses one; in a `ConversionStack`, `crdshift-<name>`
   */
  readonly functionName?: string;

  /**
   * Whether each deploy that changes the function also gets a URL of its own, which later deploys leave alone. `wire`
   * and `crds` take that URL.
   * @default true
   */
  readonly releases?: boolean;

  /**
   * Whether the synth refuses a function that fails `crdshift check`.
   * @default true
   */
  readonly check?: boolean;

  /**
   * A path segment that callers must know. It is plain text in the template, the outputs and every CRD.
   * @default none
   */
  readonly secretPath?: string;

  /**
   * The address ranges that may call, such as `203.0.113.0/24`.
   * @default every address
   */
  readonly allowedCidrs?: readonly string[];

  /**
   * What API servers trust: Amazon's five roots, or the roots of their own system.
   * @default "amazon"
   */
  readonly trust?: "amazon" | "system";

  /**
   * In MiB. Lambda gives processor time in proportion.
   * @default 512
   */
  readonly memorySize?: number;

  /** @default 30 seconds, which is how long the API server waits */
  readonly timeout?: Duration;

  /**
   * How many instances are kept warm, and paid for. They belong to the alias `live`, so they need `releases: false`, or
   * clusters that are wired with `--no-pin`.
   * @default none
   */
  readonly provisionedConcurrency?: number;

  /**
   * How many instances are guaranteed, and the most that run. Lambda also throttles above ten calls a second for each,
   * so less than 100 can keep the API server from filling a cache.
   * @default the account's shared pool
   */
  readonly reservedConcurrency?: number;

  /** @default one month */
  readonly logRetention?: RetentionDays;

  /**
   * Is told when an alarm starts and ends.
   * @default the alarms notify nobody
   */
  readonly alarmTopic?: ITopic;

  /**
   * Layers for arm64, such as one with the jq that a hook needs.
   * @default none
   */
  readonly layers?: readonly ILayerVersion[];

  /**
   * More environment variables.
   * @default none
   */
  readonly environment?: Readonly<Record<string, string>>;

  /**
   * Whether all that the URL needs outlives the stack. A deleted URL cannot be had again.
   * @default true
   */
  readonly retain?: boolean;

  /**
   * Stands before the names of the outputs `Url`, `CaBundle`, `Conversion`, `ReleaseUrl` and `ReleaseConversion`.
   * @default the letters and digits of the construct's path in its stack; in a `ConversionStack`, nothing
   */
  readonly outputPrefix?: string;
}

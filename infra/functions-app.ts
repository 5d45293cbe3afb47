import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { App } from "aws-cdk-lib";
import { suggestion } from "../src/core/nearest.ts";
import { isFunctionFolder } from "../src/function/locate.ts";
import { deployedName } from "../src/function/names.ts";
import { ConversionStack, type ConversionStackProps } from "./conversion-stack.ts";

type StackOptions = Omit<ConversionStackProps, "function">;

export interface FunctionsAppProps {
  /**
   * The folder whose subfolders are the functions.
   * @default `functions` in the working folder
   */
  readonly folder?: string;

  /**
   * Options for every function.
   * @default none
   */
  readonly defaults?: StackOptions;

  /**
   * Options for single functions, by name. They win over `defaults`.
   * @default none
   */
  readonly functions?: Readonly<Record<string, StackOptions>>;

  /** @default a new app */
  readonly app?: App;
}

function choose(wanted: unknown, names: readonly string[]): readonly string[] {
  if (wanted === "all" || (wanted === undefined && names.length === 1)) return names;
  if (wanted !== undefined) return [...new Set(String(wanted).split(","))].map((name) => name.trim());
  throw new Error(`Choose a function with "-c function=NAME" (${names.join(", ")}), or all with "-c function=all".`);
}

function buildApp(props: FunctionsAppProps): App {
  const { folder = "functions", defaults, functions = {}, app = new App() } = props;
  const entries = existsSync(folder) ? readdirSync(folder).sort() : [];
  const names = entries.filter((name) => !name.startsWith(".") && isFunctionFolder(join(folder, name)));
  if (names.length === 0) {
    throw new Error(`${folder} holds no function: a folder with an index.ts or with hooks. Run "crdshift scaffold".`);
  }
  const chosen = choose(app.node.tryGetContext("function"), names);
  // Options under a misspelt name would deploy the function without them, and so without its secret path.
  const unknown = [...chosen, ...Object.keys(functions)].find((name) => !names.includes(name));
  if (unknown !== undefined) {
    const hint = suggestion(unknown, names);
    throw new Error(`${folder} has no function ${JSON.stringify(unknown)}, only ${names.join(", ")}.${hint}`);
  }
  for (const name of chosen) {
    new ConversionStack(app, deployedName(name), { ...defaults, ...functions[name], function: join(folder, name) });
  }
  return app;
}

/**
 * The app of a project: a stack `crdshift-<name>` for the function that the context `function` names, or for each if it
 * is `all`. Only those are built, so a broken function does not stand in the way of another.
 *
 * @example
 * // infra/app.ts, deployed by "cdk deploy -c function=users"
 * functionsApp({ defaults: { memorySize: 1024 }, functions: { users: { allowedCidrs: ["203.0.113.0/24"] } } });
 */
export function functionsApp(props: FunctionsAppProps = {}): App {
  try {
    return buildApp(props);
  } catch (error) {
    // The CDK prints the stack of whatever an app throws. As on the command line, a user's mistake needs none.
    if (error instanceof Error && !process.env.CRDSHIFT_DEBUG) error.stack = `crdshift: ${error.message}`;
    throw error;
  }
}

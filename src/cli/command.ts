/** One flag of a command. */
export interface Flag {
  readonly help: string;
  /** The placeholder that the help shows, such as `DIR`. A flag without one is a switch. */
  readonly value?: string;
  readonly short?: string;
  readonly required?: boolean;
  /** Whether the flag may be given several times. */
  readonly multiple?: boolean;
  readonly choices?: readonly string[];
}

export type Flags = Readonly<Record<string, Flag>>;

type FlagValue<F extends Flag> = F extends { value: string }
  ? F extends { multiple: true }
    ? string[]
    : (F extends { choices: readonly (infer C)[] } ? C : string) | (F extends { required: true } ? never : undefined)
  : boolean;

export type FlagValues<F extends Flags> = { readonly [Name in keyof F]: FlagValue<F[Name]> };

/** The default export of each file in `commands/`. Heavy modules are imported inside `run`, so that help stays quick. */
export interface Command<F extends Flags = Flags> {
  /** The arguments, such as `["FUNCTION", "FILE..."]`. Only the last may repeat, or be optional as in `[FILE...]`. */
  readonly args: readonly string[];
  readonly flags: F;
  readonly example: string;
  /** Resolves to the exit status: 0 when done, 1 for a finding. */
  run(args: [string, ...string[]], flags: FlagValues<F>): Promise<number>;
}

export function command<const F extends Flags>(definition: Command<F>): Command<F> {
  return definition;
}

/** Wrong usage, which exits with status 2. */
export class UsageError extends Error {}

/** Reads a flag that holds a whole number. */
export function integerFlag(name: string, text: string, min: number, max: number = Number.MAX_SAFE_INTEGER): number {
  const value = /^-?\d+$/.test(text) ? Number(text) : Number.NaN;
  if (value >= min && value <= max) return value;
  const range = max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`;
  throw new UsageError(`--${name} takes a whole number ${range}, not ${JSON.stringify(text)}.`);
}

/** A conversion that is wrongly described. It is thrown when the conversion is defined, never while it serves. */
export class DefinitionError extends Error {
  override readonly name: string = "DefinitionError";
  readonly crdshift = "definition-error" as const;
}

/** Where a conversion failed. None of it holds a value of the object. */
export interface FailurePlace {
  readonly kind?: string;
  readonly namespace?: string;
  readonly name?: string;
  /** The direction that was running, such as `v1 -> v2`. */
  readonly link?: string;
  readonly path?: string;
}

export interface FailureOptions extends FailurePlace {
  /** Words of an external converter. The user sees them, but they may hold values, so they stay out of logs. */
  readonly detail?: string;
  /** Set if the failure is temporary: the whole seconds after which another try makes sense. */
  readonly retryAfter?: number;
}

function describe({ kind, namespace, name, link, path }: FailurePlace): string {
  const object = [kind, [namespace, name].filter(Boolean).join("/")].filter(Boolean).join(" ");
  return [object, link && `link ${link}`, path && `at ${path}`].map((part) => (part ? `${part}: ` : "")).join("");
}

/** An object that could not be converted. `message` is the place, the reason and the detail. */
export class ConversionError extends Error {
  override readonly name: string = "ConversionError";
  readonly crdshift = "conversion-error" as const;
  /** The cause and the remedy, safe to log. */
  readonly reason: string;
  readonly place: FailurePlace;
  readonly detail: string | undefined;
  readonly retryAfter: number | undefined;

  constructor(reason: string, { detail, retryAfter, ...place }: FailureOptions = {}) {
    super(`${describe(place)}${reason}${detail ? `: ${detail}` : ""}`);
    this.reason = reason;
    this.place = place;
    this.detail = detail;
    this.retryAfter = retryAfter;
  }
}

/** Our values are known by this tag and never by `instanceof`, since a function may have its own copy of the core. */
export function hasTag(value: unknown, tag: string): boolean {
  return typeof value === "object" && value !== null && (value as { crdshift?: unknown }).crdshift === tag;
}

/**
 * Use this in place of `instanceof`, which fails between two copies of crdshift.
 *
 * @example
 * expect(() => conversion(crd, [link("v1", "v9")])).toThrow(expect.toSatisfy(isDefinitionError));
 */
export function isDefinitionError(error: unknown): error is DefinitionError {
  return hasTag(error, "definition-error");
}

/**
 * Use this in place of `instanceof`, which fails between two copies of crdshift.
 *
 * @example
 * const path = await users.convertAsync(user, "v3").catch((error) => isConversionError(error) && error.place.path);
 */
export function isConversionError(error: unknown): error is ConversionError {
  return hasTag(error, "conversion-error");
}

/** Runs part of a definition, and says in any complaint where it arose. */
export function defining<T>(where: string, define: () => T): T {
  try {
    return define();
  } catch (error) {
    throw isDefinitionError(error) ? new DefinitionError(`${where}: ${error.message}`) : error;
  }
}

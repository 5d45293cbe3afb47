// The numbers of Go's YAML libraries, which follow neither YAML 1.1 nor 1.2 exactly.

const INTEGER = /^([-+]?)(0x[\da-f]+|0o[0-7]+|0b[01]+|0[0-7]*|[1-9]\d*)$/i;
export const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;
const FRACTION = /^\.\d+(?:_\d+)*(?:e[-+]?\d+(?:_\d+)*)?$/i;

function integer(text: string): number | bigint | undefined {
  const [, sign, digits] = INTEGER.exec(text) ?? [];
  if (digits === undefined || digits.length > 300) return undefined;
  const size = BigInt(digits.replace(/^0(?=\d)/, "0o"));
  const value = sign === "-" ? -size : size;
  if (size <= Number.MAX_SAFE_INTEGER) return Number(value);
  const fits = value >= -(2n ** 63n) && value < 2n ** (sign ? 63n : 64n);
  return fits || digits[0] !== "0" ? value : undefined;
}

function float(text: string): number | bigint | undefined {
  const value = FLOAT.test(text) ? Number(text) : Number.NaN;
  if (!Number.isFinite(value)) return undefined;
  // kubectl sends such a float as plain digits, which the API server takes for an int64.
  return Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) < 2 ** 63 ? BigInt(String(value)) : value + 0;
}

/** The number that Go reads in a scalar without quotes, as 420 in `0644` and 1000 in `1_000`; undefined if it is none. */
export function yamlNumber(text: string): number | bigint | undefined {
  if (!/^[-+\d]/.test(text) && !FRACTION.test(text)) return undefined;
  const digits = text.replaceAll("_", "");
  return integer(digits) ?? float(digits);
}

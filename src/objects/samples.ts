/** Few and short, so that values often repeat: most faults in lists need two equal items. */
export const WORDS: readonly string[] = ["a", "b", "c", "z"];

export const DURATIONS: readonly string[] = ["90m", "1m0s", "1h30m0s", "0s", "300s", "1.5h", "500ms", "720h", "10m0s"];

/** Strings that codecs parse, that YAML takes for another type, or that break careless escaping. */
export const AWKWARD_TEXT: readonly string[] = [
  ...["", "", " ", "0", "1", "true", "no", "null", "~", "*", "50%", "9007199254740993", "__proto__"],
  ...["90m", "1m0s", "-5s", "999999h", "Never", "1d"],
  ...["a b", "a,b", "a=b", "a  b ", "* * * * *", "*/5 1 * * 1-5", "@hourly"],
  ...["v1", "apps/v1", "example.com/v1beta1", "a/b/c"],
  ...["a: 1\n", "# note\nb:\n  - x\na: 'no'\n", '{"a": [1, null]}', "a:\n", "a: [", "- a\n"],
  ...["日本語", "😀", 'say "hi"\\', "line\nbreak", "<a&b>\u2028", "$(x) `y`"],
];

export const MAP_KEYS: readonly string[] = [
  ...["a", "b", "c", "z", "a", "b", "name", "value"],
  ...["__proto__", "constructor", "toString", "x.y/z", "a b", "", "0", "10", "*", "[]", "キー"],
];

/** Keys that the API server allows for labels and annotations. */
export const QUALIFIED_KEYS: readonly string[] = ["a", "b", "app", "example.com/tier", "constructor", "x.y_z-0"];

export const INTEGERS: readonly number[] = [0, 1, 0, 1, 2, 3, -1, 60, 90, 5400, 2 ** 31 - 1, -(2 ** 31), 2 ** 31];
export const WIDE_INTEGERS: readonly (number | bigint)[] = [2 ** 53 - 1, 2n ** 53n + 1n, 2n ** 63n - 1n, -(2n ** 63n)];

export const FRACTIONS: readonly number[] = [0.5, -1.25, 0.1, 1e-7, 123456.789];

const TIMES = ["2024-01-02T03:04:05Z", "1970-01-01T00:00:00Z", "2030-12-31T23:59:59.123456+09:00"];
const NAMES = ["a", "b", "web-1", "example"];
const uuids = (version: number): string[] =>
  ["0", "7", "f"].map((digit) => `${digit.repeat(8)}-1111-${version}222-8333-444444444444`);

/** Values of each format that the API server checks, by its name without hyphens, and of three of our own. */
const FORMATS: ReadonlyMap<string, readonly string[]> = new Map(
  Object.entries({
    bsonobjectid: ["507f1f77bcf86cd799439011", "000000000000000000000000"],
    uri: ["https://example.com", "http://example.org:8080/a?b=c", "/a/b"],
    email: ["a@example.com", "b.c+d@example.org"],
    hostname: ["example.com", "a.example.org", "localhost"],
    ipv4: ["192.0.2.1", "10.0.0.0", "203.0.113.255"],
    ipv6: ["2001:db8::1", "::1", "2001:db8:0:0:0:0:0:1"],
    cidr: ["192.0.2.0/24", "10.0.0.0/8", "2001:db8::/32"],
    mac: ["00:00:5e:00:53:01", "00-00-5E-00-53-FF"],
    uuid: uuids(4),
    uuid3: uuids(3),
    uuid4: uuids(4),
    uuid5: uuids(5),
    isbn: ["0306406152", "9780306406157"],
    isbn10: ["0306406152", "0-306-40615-2"],
    isbn13: ["9780306406157", "978-0-306-40615-7"],
    creditcard: ["4111111111111111", "5555555555554444"],
    ssn: ["000-00-0000", "000 12 3456"],
    hexcolor: ["#fff", "#00A0FF"],
    rgbcolor: ["rgb(0,0,0)", "rgb(255, 128, 0)"],
    byte: ["YQ==", "aGVsbG8=", "AAEC/w=="],
    date: ["2024-01-02", "1970-01-01", "2028-02-29"],
    datetime: TIMES,
    duration: DURATIONS,
    k8sshortname: NAMES,
    k8slongname: [...NAMES, "a.example.com"],
    label: ["a", "b", "", "1", "true", "v1.2_x-Y", "90m"],
    apiversion: ["v1", "apps/v1", "example.com/v1beta1"],
    kind: ["Pod", "ConfigMap", "Widget"],
  }),
);

/** Undefined for a format that the API server ignores. */
export function formatSamples(format: unknown): readonly string[] | undefined {
  return typeof format === "string" ? FORMATS.get(format.replaceAll("-", "")) : undefined;
}

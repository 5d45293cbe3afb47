/** Lambda admits this many requests a second for each unit of concurrency, however short they are. */
const REQUESTS_PER_UNIT = 10;

/** Enough for ten calls at once at 10 ms each: ten cache fills, or one that makes its calls concurrently. */
const ADVISED_CONCURRENCY = 100;

/** Says why a concurrency is too low for the API server's cache fills, if it is. `subject` names the setting. */
export function concurrencyWarning(subject: string, concurrency: number | undefined): string | undefined {
  if (concurrency === undefined || concurrency >= ADVISED_CONCURRENCY) return undefined;
  return (
    `${subject} is ${concurrency}, so Lambda throttles above ${concurrency * REQUESTS_PER_UNIT} calls a second. ` +
    "One cache fill makes 100 to 1,000 calls a second and starts over when one is throttled, so a large cache may never fill. " +
    `Raise it to at least ${ADVISED_CONCURRENCY}.`
  );
}

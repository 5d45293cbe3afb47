import { type CrdFile, type CrdText, parseCrds } from "../files/crds.ts";
import { serveJobs } from "./threads.ts";

// The entry of each thread of `parsedAhead`.

serveJobs((source: CrdText): CrdFile[] | undefined => {
  try {
    return parseCrds(source);
  } catch {
    // The main thread meets the same fault, and reports it, if it needs this file.
    return undefined;
  }
});

import { execFileSync } from "node:child_process";
import { connect as connectSocket } from "node:net";
import { connect } from "./client.ts";
import { type BenchOptions, startOurs } from "./contestants.ts";
import { median, progress, type Section, table } from "./report.ts";
import { reviewOf, sample, withHiddenFields } from "./samples.ts";
import { asStored } from "./stored.ts";

const SERIAL = "0000000000";
const BATCH = 20;
const SUCCESS = '"result":{"status":"Success"}}}';

function residentMb(pid: number | undefined): number {
  return (Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)], { encoding: "utf8" })) * 1024) / 1e6;
}

/** Sends requests back to back on one connection, which halves their time, and counts the successes. */
function pipeline(url: string): { send(requests: string[]): Promise<void>; close(): void } {
  const socket = connectSocket(Number(new URL(url).port), "127.0.0.1").setEncoding("latin1");
  let batch = { missing: 0, resolve: (): void => {}, reject: (_: Error): void => {} };
  let rest = "";
  socket.on("data", (text) => {
    const answers = (rest + text).split(SUCCESS);
    rest = answers.pop() as string;
    batch.missing -= answers.length;
    if (batch.missing === 0) batch.resolve();
  });
  socket.setTimeout(30_000, () => socket.destroy(new Error(`A call failed: ${rest.slice(0, 500)}`)));
  socket.on("error", (error) => batch.reject(error)).on("close", () => batch.reject(new Error("The server hung up.")));
  return {
    send: (requests) =>
      new Promise((resolve, reject) => {
        batch = { missing: requests.length, resolve, reject };
        socket.write(requests.join(""));
      }),
    close: () => socket.destroy(),
  };
}

/** The Node bundle's resident memory over 300,000 calls, each for an object of another name and content. */
export async function memory(options: BenchOptions): Promise<Section> {
  const ours = await startOurs();
  const [client, line] = [connect(ours), pipeline(ours.url)];
  try {
    const old = sample("small", `bench-${SERIAL}`);
    old.spec.joinConfiguration.nodeRegistration.kubeletExtraArgs["node-labels"] = `serial=${SERIAL}`;
    const current = await client.convert(reviewOf(old));
    const hiding = reviewOf(asStored(withHiddenFields(current)));
    const bodies = [
      reviewOf(asStored(old)),
      reviewOf(asStored(current)),
      hiding,
      reviewOf(await client.convert(hiding)),
    ];
    const head =
      "POST /convert?timeout=30s HTTP/1.1\r\nHost: bench\r\nContent-Type: application/json\r\nContent-Length:";
    const templates = bodies.map((body) => `${head} ${Buffer.byteLength(body)}\r\n\r\n${body}`.split(SERIAL));

    const batchesInStep = options.scaled(3000 / BATCH);
    const resident: number[] = [];
    let calls = 0;
    const next = (): string =>
      (templates[calls % templates.length] as string[]).join(String(calls++).padStart(SERIAL.length, "0"));
    for (let step = 0; step < 100; step++) {
      if (step % 10 === 0) progress(`memory: ${calls} calls`);
      for (let batch = 0; batch < batchesInStep; batch++) await line.send(Array.from({ length: BATCH }, next));
      resident.push(residentMb(ours.pid));
    }

    const fifths = [0, 1, 2, 3, 4].map((fifth) => resident.slice(fifth * 20, fifth * 20 + 20));
    const highest = Math.max(...resident);
    // Peaks are compared, since the collector gives memory back now and then.
    const growth = Math.max(...resident.slice(50)) - Math.max(...resident.slice(0, 50));
    const rows = fifths.map((values, fifth) => [
      `up to ${((fifth + 1) * calls) / 5}`,
      median(values).toFixed(1),
      Math.max(...values).toFixed(1),
    ]);
    const result = {
      measure: `Resident memory over ${calls} calls`,
      figure: `at most ${highest.toFixed(0)} MB; ${growth < 0 ? "" : "+"}${growth.toFixed(1)} MB from the first half to the second`,
    };
    return { results: [result], details: table(["Calls", "Median, MB", "Highest, MB"], rows) };
  } finally {
    client.close();
    line.close();
    await ours.stop();
  }
}

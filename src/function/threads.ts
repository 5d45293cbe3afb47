import { availableParallelism } from "node:os";
import type { Piscina } from "piscina";
import { ownModule } from "./package.ts";

/** Nearly all that our threads allocate is soon garbage. With more room for that than the main thread has, less of it is copied. */
const LIMITS = { maxYoungGenerationSizeMb: 192 };

/** How many of the wanted threads can run side by side. None can load the TypeScript source under a test runner. */
export function usableThreads(wanted: number): number {
  return ownModule("src/index").endsWith(".ts") ? 1 : Math.min(availableParallelism(), Math.floor(wanted));
}

/** Lends `use` a pool of threads that run the export `inThread` of one of our modules, named as for `ownModule`. */
export async function withThreads<T>(module: string, threads: number, use: (pool: Piscina) => Promise<T>): Promise<T> {
  const { Piscina } = await import("piscina");
  const size = { minThreads: threads, maxThreads: threads };
  const pool = new Piscina({ filename: ownModule(module), name: "inThread", resourceLimits: LIMITS, ...size });
  try {
    return await use(pool);
  } finally {
    await pool.destroy();
  }
}

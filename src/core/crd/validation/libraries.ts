// Few requests need these two libraries, which take longer to start than all the rest. In a compiled function, this
// module is replaced by one that starts each library when it is first asked for: see src/function/compile.ts.
import { Environment } from "@marcbachmann/cel-js";
import { RE2JS } from "re2js";

export const cel = (): { Environment: typeof Environment } => ({ Environment });
export const re2 = (): { RE2JS: typeof RE2JS } => ({ RE2JS });

// A Lambda bundle imports this before the function, since a caller waits for each cold start. A server checks every
// conversion when it starts instead, so that a wrong one stops its rollout.
import { checkOnFirstUse } from "../../core/convert/conversion.ts";

checkOnFirstUse();

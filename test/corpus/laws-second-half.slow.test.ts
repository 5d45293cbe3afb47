import { lawSuite } from "./law-suite.ts";

lawSuite((entry) => entry >= "d");

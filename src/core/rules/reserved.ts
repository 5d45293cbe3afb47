/** What the name of each of our annotations starts with. */
export const PRESERVED_PREFIX = "preserved.crdshift.dev/";

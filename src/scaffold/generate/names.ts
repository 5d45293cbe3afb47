const RESERVED = new Set(
  `arguments await break case catch class const continue debugger default delete do else enum eval export extends false
  finally for function if implements import in instanceof interface let new null package private protected public return
  static super switch this throw true try typeof undefined var void while with yield`.split(/\s+/),
);

/** The letters and digits of any text, each word with a capital. */
export function upperCamel(text: string): string {
  return (text.match(/[A-Za-z0-9]+/g) ?? []).map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("");
}

/** A leading acronym is lowered as a whole: BGPPeer gives bgpPeer, IPv6Pool ipv6Pool and ACLs acls. */
export function lowerCamel(text: string): string {
  const firstWord = /^[A-Z]+(?=v\d|s(?![a-z]))|^[A-Z]+(?=[A-Z][a-z])|^[A-Z]+/;
  return upperCamel(text).replace(firstWord, (word) => word.toLowerCase());
}

/** Whether a module may not declare a constant of this name. */
export function isReserved(name: string): boolean {
  return RESERVED.has(name);
}

/** A string literal in which nothing can end the literal or the line, or hide from a reviewer. */
export function stringLiteral(text: string): string {
  // JSON text is mostly double quotes, which would all need a backslash.
  const quote = text.includes('"') ? "'" : '"';
  const escaped = text
    .replace(/\\/g, "\\\\")
    .replaceAll(quote, `\\${quote}`)
    .replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
  return quote + escaped + quote;
}

export function propertyKey(name: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(name) ? name : stringLiteral(name);
}

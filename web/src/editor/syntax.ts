/** Colouring for the texts that have no grammar of their own here. It need only be roughly right, for any target. */

import { cpp } from "@codemirror/lang-cpp";
import { python } from "@codemirror/lang-python";
import { StreamLanguage } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import type { Language } from "../api/types";

/** A pattern, the style of what it matches, and whether it counts only before a line's first keyword. */
type Rule = [pattern: RegExp, style: string | null, isLeading?: boolean];

function byRules(rules: Rule[]): Extension {
  return StreamLanguage.define({
    startState: () => ({ hasKeyword: false }),
    token(stream, state) {
      if (stream.sol()) state.hasKeyword = false;
      if (stream.eatSpace()) return null;
      const rule = rules.find(([pattern, , isLeading]) => !(isLeading && state.hasKeyword) && stream.match(pattern));
      if (!rule) stream.next();
      if (rule?.[1] === "keyword" || rule?.[1] === "meta") state.hasKeyword = true;
      return rule?.[1] ?? null;
    },
  });
}

const STRING: Rule = [/^"(\\.|[^"])*"?/, "string"];
const NUMBER: Rule = [/^[$#]?-?(0x[\da-f]+|\d+(\.\d+)?)\b/i, "number"];

export const assembly = byRules([
  [/^(\/\/|[#@!;←](\s|$)).*/, "comment"],
  [/^#.*/, "comment", true],
  STRING,
  [/^[\w.$<>]+:/, "labelName", true],
  [/^\.\w+/, "meta", true],
  [/^[a-z][\w.]*(,a\b)?/i, "keyword", true],
  [
    /^(%\w+|\$(zero|sp|ra|at\d|[avtsk]\d)\b|([rsd]\d{1,2}[bwd]?|[re]?([abcd]x|[sd]i|[sb]p|ip)|[abcd][lh]|[sd]il|xmm\d+|fp|lr|pc)\b)/,
    "typeName",
  ],
  [/^((BYTE|[DQ]?WORD|XMMWORD|TBYTE) PTR|OFFSET FLAT:)/, "meta"],
  NUMBER,
  [/^[\w.]+/, null],
]);

export const ir = byRules([
  STRING,
  [/^(b\d+\b|@[\w.]+)/, "labelName"],
  [/^([if]\d+|ptr)\b/, "typeName"],
  [/^(v|slot)\d+\b/, null],
  [/^[a-z_]\w*/, "keyword", true],
  NUMBER,
  [/^[a-z_]\w*/, "meta"],
]);

export const tree = byRules([[/^: .*/, "typeName"], STRING, [/^[a-z][\w-]*/, "keyword", true], NUMBER, [/^\w+/, null]]);

export const bytecode = byRules([
  [/^\S+:$/, "labelName", true],
  [/^\(.*/, "string"],
  [/^[A-Z_]+/, "keyword", true],
  [/^\d+/, "comment", true],
  NUMBER,
]);

export function syntaxOf(language: Language): Extension {
  return language === "python" ? python() : language === "assembly" ? assembly : cpp();
}

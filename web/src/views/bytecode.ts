/** Python's bytecode, as its own `dis` module gives it. */

import type { Question } from "../api/client";
import type { AssemblyLine } from "../api/types";
import { type Explain, cursorHelp, hoverHelp } from "../editor/explaining";
import { colourLines } from "../editor/linking";
import { Listing } from "../editor/listing";
import { bytecode } from "../editor/syntax";
import { fill, h } from "../ui/dom";
import { aboutUnit } from "../work/state";
import { type View, view } from "./view";

/** Names differ between versions of Python, so these match families. `?` stands for the argument. */
const MEANINGS: [RegExp, string][] = [
  [/^LOAD_(CONST|SMALL_INT)/, "Pushes the constant ? on the stack."],
  [/^LOAD_FAST/, "Pushes the local variable ? on the stack."],
  [/^LOAD_(NAME|GLOBAL|DEREF)/, "Looks up ? and pushes its value on the stack."],
  [/^LOAD_(ATTR|METHOD)/, "Replaces the object on top of the stack with its attribute ?."],
  [/^STORE_(FAST|NAME|GLOBAL|DEREF)/, "Pops a value and stores it in the variable ?."],
  [/^STORE_(ATTR|SUBSCR)/, "Pops a value and stores it in a part of an object."],
  [/^BINARY_SUBSCR/, "Pops an index and a container, and pushes the element."],
  [/^(BINARY|INPLACE)_|^(COMPARE|IS|CONTAINS)_OP/, "Pops two values, and pushes the result of the operator ?."],
  [/^UNARY_/, "Applies an operator to the value on top of the stack."],
  [/^BUILD_/, "Pops values and pushes one object made of them."],
  [/^MAKE_FUNCTION/, "Makes a function of the code on top of the stack."],
  [/^(PRECALL|PUSH_NULL|KW_NAMES)/, "Prepares the stack for a call."],
  [/^CALL/, "Pops arguments and a function, calls it, and pushes the result."],
  [/^RETURN_VALUE/, "Pops a value and returns it to the caller."],
  [/^RETURN_CONST/, "Returns the constant ? to the caller."],
  [/^POP_JUMP/, "Pops a value, and if it is as the name says, jumps ?."],
  [/^JUMP/, "Jumps ?."],
  [/^GET_ITER/, "Replaces the top of the stack with an iterator over it."],
  [/^FOR_ITER/, "Pushes the iterator's next value, or when there is none, jumps ?."],
  [/^(POP_TOP|END_FOR|POP_ITER)/, "Throws away the value on top of the stack."],
  [/^IMPORT_/, "Imports ? and pushes it on the stack."],
  [/^(RESUME|NOP)/, "Does nothing that the program can see."],
];

const explain: Explain = (line) => {
  const [, name = "", number = "", argument = number] = /^\s+\d+\s+(\w+)\s*(\d*)\s*(?:\((.*)\))?$/.exec(line) ?? [];
  const meaning = MEANINGS.find(([pattern]) => pattern.test(name))?.[1].replace(" ?", () => argument && ` ${argument}`);
  return Promise.resolve(meaning ? { instruction: { meaning, effect: "" }, register: null } : null);
};

export function bytecodeView(): View {
  const help = cursorHelp(explain);
  const listing = new Listing({
    label: "Bytecode listing",
    extensions: [bytecode, hoverHelp(explain), help.extension],
  });
  const version = h("span", { class: "hint" });
  return view({
    title: "Bytecode",
    about:
      "Python compiles to instructions for a machine that is itself a program. It keeps values on a stack, not in registers.",
    tools: version,
    footer: help.element,
    question: (workspace): Question<{ version: string; lines: AssemblyLine[] }> => ({
      path: "python",
      body: aboutUnit(workspace),
    }),
    draw(result) {
      fill(version, `Python ${result.version}`);
      listing.show(result.lines);
      colourLines(result.lines);
      return listing.element;
    },
  });
}

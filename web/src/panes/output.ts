/** The output pane: the compiler's messages, what the program printed and how it ended. */

import { Channel, type Question } from "../api/client";
import type { Answer, Message, Progress } from "../api/types";
import { problems } from "../editor/source";
import { checkbox, field, placeholder } from "../ui/controls";
import { type Child, fill, h } from "../ui/dom";
import { counted } from "../ui/format";
import { Signal } from "../ui/signal";
import { aboutRun, aboutUnit, projectOf, unitOf, update, whenSettled, work } from "../work/state";
import type { Workspace } from "../work/workspace";
import { asMessage, message, trouble } from "./messages";

/** While a program is stepped, the pane shows how far that has got instead of running it to the end. */
export const stepped = new Signal<Answer<Progress> | null>(null);

function questions(workspace: Workspace): { compile: Question<unknown>; run: Question<Progress> } {
  if (unitOf(workspace).language === "python") {
    return {
      compile: { path: "python", body: aboutUnit(workspace) },
      run: { path: "python", body: { ...aboutUnit(workspace), ...aboutRun(workspace) } },
    };
  }
  return {
    compile: { path: "job", body: { job: "compile", project: projectOf(workspace) } },
    run: { path: "job", body: { job: "run", ...aboutRun(workspace) } },
  };
}

function verdict(run: Progress | null): [kind: string, text: string] {
  const ending = run?.ending;
  if (!run) return ["bad", "Not built"];
  if (!ending) return ["quiet", "Paused"];
  if (ending.kind === "exit") return [ending.status === 0 ? "good" : "odd", `Program returned: ${ending.status}`];
  if (ending.kind === "noMain") return ["quiet", "Nothing to run"];
  return ending.kind === "limit" ? ["odd", "Stopped"] : ["bad", ending.kind === "fault" ? "Fault" : "Check failed"];
}

function transcript({ output, errors, ending, findings, instructions }: Progress): Child {
  return [
    output && h("pre", { class: "printed", "aria-label": "Standard output" }, output),
    errors && h("pre", { class: "printed errors", "aria-label": "Standard error" }, errors),
    (ending?.kind === "fault" || ending?.kind === "check") && trouble(ending.kind, "error", ending),
    ending?.kind === "limit" && trouble("stopped", "warning", ending),
    findings.map((finding) => trouble("check", "warning", finding)),
    !ending &&
      !output &&
      h(
        "p",
        { class: "hint" },
        "The highlighted line runs next. Click to the left of a line's number to set a breakpoint.",
      ),
    ending?.kind === "noMain" && placeholder("Without a main function, the code is only compiled."),
    ending?.kind === "exit" && !output && !errors && h("p", { class: "hint" }, "The program printed nothing."),
    ending && !!instructions && h("p", { class: "hint" }, `${counted(instructions, "instruction")} in the simulator`),
  ];
}

function troubles(run: Progress | null): Message[] {
  return [
    ...(run?.ending?.kind === "fault" || run?.ending?.kind === "check" ? [asMessage(run.ending, "error")] : []),
    ...(run?.findings ?? []).map((it) => asMessage(it, "warning")),
  ];
}

function inputs(): { toggle: HTMLElement; element: HTMLElement; check: HTMLElement } {
  const words = field("Arguments", "Arguments", (value) => update({ arguments: value }));
  const input = field("Standard input", "Standard input", (value) => update({ input: value }), "textarea");
  const check = checkbox(
    "Check memory",
    "Stop at a use of memory that was never written or has been freed, and list leaks",
    (value) => update({ check: value }),
  );
  const element = h("div", { class: "inputs", hidden: true }, words.element, input.element);
  const show = (isShown: boolean): void => {
    element.hidden = !isShown;
    toggle.setAttribute("aria-expanded", String(isShown));
  };
  const toggle = h(
    "button",
    {
      class: "button plain",
      "aria-expanded": "false",
      title: "Arguments and standard input",
      onclick: () => show(element.hidden !== false),
    },
    "Input",
  );
  work.watchParts(
    (it) => [it.arguments, it.input, it.check, unitOf(it).language],
    (it) => {
      words.set(it.arguments);
      input.set(it.input);
      check.set(it.check);
      check.element.hidden = unitOf(it).language === "python";
      if (it.arguments || it.input) show(true);
    },
  );
  return { toggle, element, check: check.element };
}

export function outputPane(): HTMLElement {
  const status = h("span", { role: "status" });
  const body = h("div", { class: "transcript", tabindex: 0, role: "group", "aria-label": "Messages and output" });
  const setStatus = (kind: string, text: string): void => {
    status.className = `badge ${kind}`;
    fill(status, text);
  };
  const show = ({ result, messages }: Answer<Progress>): void => {
    setStatus(...verdict(result));
    fill(body, messages.map(message), result && transcript(result));
    problems.set([...messages, ...troubles(result)]);
  };
  const [compiling, running] = [new Channel(), new Channel()];
  let isBuilt = false;
  const refresh = async (workspace: Workspace): Promise<void> => {
    const { compile, run } = questions(workspace);
    const compiled = await compiling.ask(compile);
    if (compiled) {
      isBuilt = compiled.result !== null;
      running.cancel();
      problems.set(compiled.messages);
      if (!isBuilt) show({ ...compiled, result: null });
    }
    if (!isBuilt) return;
    const timer = setTimeout(setStatus, 200, "quiet", "Running…");
    const answer = await running.ask(run);
    clearTimeout(timer);
    if (answer) show(answer);
  };
  whenSettled((workspace) => {
    if (workspace.view !== "step" || unitOf(workspace).language === "python") void refresh(workspace);
    else [compiling, running].forEach((channel) => channel.cancel());
  });
  stepped.watch((answer) => {
    if (!answer) return;
    show(answer);
    body.scrollTop = body.scrollHeight;
  });
  const { toggle, element, check } = inputs();
  const header = h("header", {}, h("h2", {}, "Output"), status, h("span", { class: "spacer" }), check, toggle);
  return h("section", { class: "pane output", "aria-label": "Output" }, header, element, body);
}

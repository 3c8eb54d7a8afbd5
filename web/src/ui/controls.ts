/** The page's few kinds of control. Each can be told its value without telling anyone back. */

import { type Child, fill, h } from "./dom";
import { type Icon, icon } from "./icons";

export interface Control<T> {
  element: HTMLElement;
  set(value: T): void;
}

export type Choice = readonly [value: string, label: string];

export function button(label: string, action: () => void, symbol?: Icon): HTMLButtonElement {
  return h(
    "button",
    { type: "button", class: "button", title: symbol && label, "aria-label": label, onclick: action },
    symbol && icon(symbol),
    h("span", {}, label),
  );
}

export function iconButton(label: string, symbol: Icon, action: () => void): HTMLButtonElement {
  return h(
    "button",
    { type: "button", class: "button plain", title: label, "aria-label": label, onclick: action },
    icon(symbol),
  );
}

export function select(
  label: string,
  choices: readonly Choice[],
  change: (value: string) => void,
): Control<string> & { offer(choices: readonly Choice[]): void } {
  const element = h("select", { "aria-label": label, title: label, onchange: () => change(element.value) });
  const offer = (offered: readonly Choice[]): void => {
    const chosen = element.value;
    fill(
      element,
      offered.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
    );
  };
  offer(choices);
  return { element, offer, set: (value) => (element.value = value) };
}

let groups = 0;

/** A row of buttons of which one is down. */
export function segments(label: string, choices: readonly Choice[], change: (value: string) => void): Control<string> {
  const name = `group${++groups}`;
  const inputs = choices.map(([value]) => h("input", { type: "radio", name, value, onchange: () => change(value) }));
  const labels = choices.map(([, text], index) => h("label", {}, inputs[index], h("span", {}, text)));
  return {
    element: h("div", { class: "segments", role: "radiogroup", "aria-label": label, title: label }, labels),
    set: (value) => inputs.forEach((input) => (input.checked = input.value === value)),
  };
}

export function checkbox(label: string, title: string, change: (value: boolean) => void): Control<boolean> {
  const input = h("input", { type: "checkbox", onchange: () => change(input.checked) });
  return { element: h("label", { class: "check", title }, input, label), set: (value) => (input.checked = value) };
}

export function field(
  label: string,
  placeholder: string,
  change: (value: string) => void,
  tag: "input" | "textarea" = "input",
): Control<string> {
  const plain = { spellcheck: "false", autocomplete: "off", autocapitalize: "off" };
  const element: HTMLInputElement | HTMLTextAreaElement = h(tag, {
    class: "field",
    "aria-label": label,
    placeholder,
    ...plain,
    oninput: () => change(element.value),
  });
  const set = (value: string): void => {
    if (element.value !== value) element.value = value;
  };
  return { element, set };
}

/** Lets the arrow keys move along a row or column of buttons, of which only the chosen one is a tab stop. */
export function withArrowKeys(list: HTMLElement, selector: string): HTMLElement {
  list.addEventListener("keydown", (event) => {
    const items = [...list.querySelectorAll<HTMLElement>(selector)].filter((item) => !item.hidden);
    const at = items.findIndex((item) => item === event.target);
    const moves: Record<string, number> = {
      ArrowLeft: at - 1,
      ArrowUp: at - 1,
      ArrowRight: at + 1,
      ArrowDown: at + 1,
      Home: 0,
      End: -1,
    };
    const to = moves[event.key];
    if (at < 0 || to === undefined) return;
    event.preventDefault();
    items.at(to % items.length)?.click();
    // The click may have rebuilt the list.
    list.querySelector<HTMLElement>('[aria-selected="true"]')?.focus();
  });
  return list;
}

export function markSelected(item: HTMLElement, isSelected: boolean): HTMLElement {
  item.setAttribute("aria-selected", String(isSelected));
  item.tabIndex = isSelected ? 0 : -1;
  return item;
}

/** A few words in place of a view that has nothing to show. */
export function placeholder(...children: Child[]): HTMLElement {
  return h("div", { class: "placeholder" }, children);
}

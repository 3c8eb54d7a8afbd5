import { iconButton } from "./controls";
import { type Child, h } from "./dom";

/** Shows a modal dialog. `build` gets the function that closes it. */
export function dialog(title: string, kind: string, build: (close: () => void) => Child): void {
  const element = h("dialog", { class: kind, "aria-label": title, onclose: () => element.remove() });
  const close = (): void => element.close();
  element.addEventListener("mousedown", (event) => {
    if (event.target === element) close();
  });
  element.append(
    h("header", {}, h("h2", {}, title), iconButton("Close", "close", close)),
    h("div", { class: "content" }, build(close)),
  );
  document.body.append(element);
  element.showModal();
}

/** Says something briefly, without taking the focus. */
export function toast(text: string): void {
  document.querySelector(".toast")?.remove();
  const element = h("div", { class: "toast", role: "status" }, text);
  document.body.append(element);
  setTimeout(() => element.remove(), 6000);
}

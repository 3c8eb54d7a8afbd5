import { h } from "./dom";

const LEAST = 15;
const KEY_STEP = 3;

/** A bar that sets its parent's CSS variable to the percentage of room before it, by mouse or by arrow keys. */
export function splitter(label: string, variable: string, orientation: "vertical" | "horizontal"): HTMLElement {
  const element = h("div", {
    class: `splitter ${orientation}`,
    role: "separator",
    tabindex: 0,
    "aria-label": label,
    "aria-orientation": orientation,
  });
  const percentage = ({ x, y }: { x: number; y: number }): number => {
    const box = (element.parentElement ?? element).getBoundingClientRect();
    return 100 * (orientation === "vertical" ? (x - box.x) / box.width : (y - box.y) / box.height);
  };
  const move = (wanted: number): void => {
    const value = Math.min(Math.max(wanted, LEAST), 100 - LEAST);
    element.parentElement?.style.setProperty(variable, `${value}%`);
    element.setAttribute("aria-valuenow", String(Math.round(value)));
  };
  element.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => {
    if (element.hasPointerCapture(event.pointerId)) move(percentage(event));
  });
  element.addEventListener("keydown", ({ key }) => {
    const direction = ["ArrowLeft", "ArrowUp"].includes(key) ? -1 : ["ArrowRight", "ArrowDown"].includes(key) ? 1 : 0;
    if (direction) move(percentage(element.getBoundingClientRect()) + direction * KEY_STEP);
  });
  return element;
}

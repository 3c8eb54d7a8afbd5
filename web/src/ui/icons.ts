import { svg } from "./dom";

/** Strokes on a grid of 16 by 16. */
const PATHS = {
  book: "M8 4c-1.5-1.3-3.5-1.5-6-1.3v9.8c2.5-.2 4.5 0 6 1.3 1.5-1.3 3.5-1.5 6-1.3V2.7C11.5 2.5 9.5 2.7 8 4zv9.8",
  close: "M4 4l8 8M12 4l-8 8",
  compare: "M2 3h12v10H2zM8 3v10",
  download: "M8 2v8M4.5 6.5 8 10l3.5-3.5M2.5 13.5h11",
  folder: "M1.5 3.5h4.5l1.5 2h7v7.5h-13z",
  help: "M8 14.5a6.5 6.5 0 1 0 0-13 6.5 6.5 0 0 0 0 13zM6.2 6.3c0-2.3 3.7-2.3 3.7 0C9.9 7.7 8 7.6 8 9.2M8 11.4v.1",
  link: "M6.5 9.5l3-3M7 4.5l1.3-1.3a3.1 3.1 0 0 1 4.5 4.5L11.5 9M9 11.5l-1.3 1.3a3.1 3.1 0 0 1-4.5-4.5L4.5 7",
  plus: "M8 3v10M3 8h10",
  rename: "M2.5 13.5l.7-3 7.8-7.8 2.3 2.3-7.8 7.8z",
  theme: "M13.5 9.5A6 6 0 1 1 6.5 2.5a5 5 0 0 0 7 7z",
  restart: "M3 8a5 5 0 1 0 1.5-3.6L2.5 6.3M2.5 2.5v3.8h3.8",
  forward: "M6 3.5 10.5 8 6 12.5",
  backward: "M10 3.5 5.5 8 10 12.5",
} as const;

export type Icon = keyof typeof PATHS;

export function icon(name: Icon): SVGElement {
  return svg("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
}

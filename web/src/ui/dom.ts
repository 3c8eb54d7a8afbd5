/** Building elements. A string always becomes a text node, so no text is ever read as markup. */

export type Child = Node | string | false | null | undefined | Child[];

type Handlers = { [Name in keyof HTMLElementEventMap as `on${Name}`]?: (event: HTMLElementEventMap[Name]) => void };
/** `true` sets an attribute without a value; `false` and `undefined` leave it out. */
export type Attributes = Handlers & Record<string, unknown>;

function nodes(children: Child[]): (Node | string)[] {
  return children.flatMap((child) => (Array.isArray(child) ? nodes(child) : child ? [child] : []));
}

/** Replaces an element's contents. */
export function fill(element: Element, ...children: Child[]): void {
  const fragment = document.createDocumentFragment();
  for (const node of nodes(children)) fragment.append(node);
  element.replaceChildren(fragment);
}

function complete<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value as EventListener);
    else if (value === true) element.setAttribute(name, "");
    else if (typeof value === "string" || typeof value === "number") element.setAttribute(name, String(value));
  }
  if (children.length > 0) fill(element, children);
  return element;
}

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return complete(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  return complete(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** A class attribute from the names that apply. */
export function classes(...names: (string | false | null | undefined)[]): string {
  return names.filter(Boolean).join(" ");
}

/** The head of an arrow, for `marker-end="url(#id)"`. It takes the colour of its line. */
export function arrowhead(id: string): SVGElement {
  const size = { markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse" };
  const shape = svg("path", { d: "M0 0 10 5 0 10z", fill: "context-stroke" });
  return svg("marker", { id, viewBox: "0 0 10 10", refX: 9, refY: 5, orient: "auto", ...size }, shape);
}

/** Pointers as arrows. Each leaves its cell to the right, runs along a lane of the margin, and enters its target. */

import { arrowhead, fill, svg } from "../ui/dom";

/** Something on screen that stands for a stretch of memory. */
export interface Spot {
  element: HTMLElement;
  start: bigint;
  size: bigint;
}

export interface Pointer {
  element: HTMLElement;
  target: bigint;
}

/** In pixels. The style sheet leaves this margin. */
const [MARGIN, FIRST_LANE, LANE, CORNER, ROW] = [46, 16, 6, 5, 20];
/** A cell may both point and be pointed at, so arrows leave below its middle and arrive above. */
const APART = 4;
const LANES = Math.floor((MARGIN - FIRST_LANE) / LANE);

/** The largest thing that starts at the address, since that is most likely meant; or else the smallest around it. */
function spotAt(address: bigint, spots: Spot[]): Spot | undefined {
  const around = spots
    .filter(({ start, size }) => start <= address && address < start + size)
    .sort((first, second) => Number(first.size - second.size));
  return around.findLast(({ start }) => start === address) ?? around[0];
}

export function drawArrows(canvas: SVGElement, pointers: Pointer[], spots: Spot[]): void {
  const frame = canvas.getBoundingClientRect();
  const edge = frame.width - MARGIN;
  const heightOf = (element: Element): number => {
    const { top, height } = element.getBoundingClientRect();
    return top - frame.top + Math.min(height, ROW) / 2;
  };
  const arrows = pointers.flatMap(({ element, target }) => {
    const spot = spotAt(target, spots)?.element;
    spot?.classList.add("pointed-at");
    return spot
      ? [
          {
            from: heightOf(element) + APART,
            to: heightOf(spot) - APART,
            isDangling: spot.matches(".freed"),
          },
        ]
      : [];
  });
  // Short arrows take the inner lanes, so that few cross.
  arrows.sort((first, second) => Math.abs(first.from - first.to) - Math.abs(second.from - second.to));
  const taken: { lane: number; top: number; bottom: number }[] = [];
  const paths = arrows.map(({ from, to, isDangling }) => {
    const [top, bottom] = [Math.min(from, to), Math.max(from, to)];
    const busy = new Set(taken.filter((it) => it.top <= bottom && top <= it.bottom).map((it) => it.lane));
    let lane = 0;
    while (busy.has(lane)) lane++;
    taken.push({ lane, top, bottom });
    const [x, bend] = [
      edge + FIRST_LANE + (lane % LANES) * LANE,
      Math.sign(to - from) * Math.min(CORNER, (bottom - top) / 2),
    ];
    const d = `M${edge - 3} ${from}H${x - CORNER}q${CORNER} 0 ${CORNER} ${bend}V${to - bend}q0 ${bend} ${-CORNER} ${bend}H${edge + 1}`;
    return svg(
      "g",
      { class: isDangling ? "arrow dangling" : "arrow" },
      svg("circle", { cx: edge - 3, cy: from, r: 2.5 }),
      svg("path", { d, "marker-end": "url(#pointer-head)" }),
    );
  });
  fill(canvas, arrowhead("pointer-head"), paths);
}

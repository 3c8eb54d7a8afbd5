/** The instructions around the one that runs next: the compiler's own listing, or for the library a disassembly. */

import { type PlacedListing, type Snapshot, valueOf } from "../api/program";
import { explainFor, hoverHelp } from "../editor/explaining";
import { Listing, type Row } from "../editor/listing";
import { assembly } from "../editor/syntax";
import { fill, h } from "../ui/dom";
import { compact } from "../views/assembly";
import { projectOf, work } from "../work/state";
import { type Panel, framed } from "./panel";

type Line = PlacedListing["lines"][number];

function listed(listing: PlacedListing, isNext: (line: Line) => boolean): Row[] {
  return listing.lines.map((line) => ({
    text: compact(line.text),
    origin: line.origin,
    margin: line.code?.[0],
    class: isNext(line) ? "standing" : "",
  }));
}

function disassembled({ disassembly, address: next }: Snapshot): Row[] {
  return disassembly.flatMap(({ label, address, text, origin }) => [
    ...(label ? [{ text: `${label}:` }] : []),
    { text: compact(`\t${text}`), origin, margin: address, class: address === next ? "standing" : "" },
  ]);
}

/** The printer indents a delay slot by one more space. */
function withDelaySlot(row: Row, isInSlot: boolean): Row {
  return /^ {3}\w/.test(row.text) || (isInSlot && row.class) ? { ...row, class: `${row.class ?? ""} delay-slot` } : row;
}

/** A sentence about the operands says it all, but a mere list of them does not. */
function brief(meaning: string, effect: string): string {
  return /^($|Reads |Changes |Writes )/.test(effect) ? `${meaning} ${effect}` : effect;
}

export function codePanel(): Panel {
  const explain = explainFor(() => projectOf(work.value));
  const listing = new Listing({
    label: "Instructions",
    extensions: [assembly, hoverHelp(explain)],
    hasMargins: true,
    isPlain: true,
  });
  const where = h("span", { class: "hint" });
  const next = h("div", { class: "explanation strip" });
  let listings: PlacedListing[] = [];
  let turn = 0;

  const explainNext = async (text: string, { delayedTarget, progress }: Snapshot): Promise<void> => {
    const own = ++turn;
    const { meaning, effect = "" } = (await explain(text, ""))?.instruction ?? {};
    const slot = delayedTarget && ` After this delay slot comes ${delayedTarget.replace(/^\S+ <(.*)>$/, "$1")}.`;
    if (own === turn)
      fill(
        next,
        meaning && h("p", {}, h("strong", {}, progress.ending ? "Last: " : "Next: "), brief(meaning, effect), slot),
      );
  };
  const draw = (now: Snapshot): void => {
    listings = now.listings ?? listings;
    const address = valueOf(now.address);
    const isNext = ({ code }: Line): boolean => !!code && valueOf(code[0]) <= address && address < valueOf(code[1]);
    const own = listings.find(({ lines }) => lines.some(isNext));
    const rows = own ? listed(own, isNext) : disassembled(now);
    listing.show(rows.map((row) => withDelaySlot(row, now.delayedTarget !== null)));
    listing.reveal((row) => !!row.class?.includes("standing"));
    fill(where, own?.file ?? now.origin?.file ?? "disassembled");
    void explainNext(rows.find((row) => row.class)?.text ?? "", now);
  };
  return { element: framed("code", "Assembly", where, listing.element, next), draw };
}

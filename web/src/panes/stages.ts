/** The pipeline bar, and the pane that shows the stage chosen on it. */

import type { Language } from "../api/types";
import { colourLines } from "../editor/linking";
import { markSelected, withArrowKeys } from "../ui/controls";
import { fill, h } from "../ui/dom";
import { unitOf, update, whenSettled, work } from "../work/state";
import type { Workspace } from "../work/workspace";
import { allocationView } from "../views/allocation";
import { assemblyView } from "../views/assembly";
import { bytecodeView } from "../views/bytecode";
import { graphView } from "../views/graph";
import { stepView } from "../step/view";
import { imageView } from "../views/image";
import { layoutView } from "../views/layout";
import { memoryMapView } from "../views/memory-map";
import { irView } from "../views/ir";
import { objectView } from "../views/object";
import { passesView } from "../views/passes";
import { preprocessedView, tokensView, treeView } from "../views/text";
import type { View } from "../views/view";

interface Stage {
  /** Links store this. */
  id: string;
  label: string;
  languages: Language[];
  create: () => View;
  /** It is beside the pipeline, not a part of it. */
  isTool?: boolean;
}

const FULL_C: Language[] = ["c", "classes", "header"];
const ANY_C: Language[] = [...FULL_C, "simple"];
const MACHINE: Language[] = [...ANY_C, "assembly"];

const ASSEMBLY: Stage = { id: "assembly", label: "Assembly", languages: MACHINE, create: assemblyView };
const BYTECODE: Stage = { id: "bytecode", label: "Bytecode", languages: ["python"], create: bytecodeView };
const STAGES: Stage[] = [
  { id: "preprocessed", label: "Preprocessed", languages: FULL_C, create: preprocessedView },
  { id: "tokens", label: "Tokens", languages: FULL_C, create: tokensView },
  { id: "tree", label: "Tree", languages: FULL_C, create: treeView },
  { id: "ir", label: "IR", languages: ANY_C, create: irView },
  { id: "passes", label: "Passes", languages: ANY_C, create: passesView },
  { id: "graph", label: "Flow graph", languages: ANY_C, create: graphView },
  { id: "allocation", label: "Registers", languages: ANY_C, create: allocationView },
  ASSEMBLY,
  BYTECODE,
  { id: "object", label: "Object", languages: MACHINE, create: objectView },
  { id: "image", label: "Linked", languages: MACHINE, create: imageView },
  { id: "memory", label: "Loaded", languages: MACHINE, create: memoryMapView },
  { id: "step", label: "Step", languages: MACHINE, create: stepView, isTool: true },
  { id: "layout", label: "Layout", languages: FULL_C, create: layoutView, isTool: true },
];

function stageOf(workspace: Workspace): Stage {
  const { language } = unitOf(workspace);
  return (
    STAGES.find(({ id, languages }) => id === workspace.view && languages.includes(language)) ??
    (language === "python" ? BYTECODE : ASSEMBLY)
  );
}

export function pipelineBar(): HTMLElement {
  const tabs = STAGES.map((stage) => {
    const element = h(
      "button",
      { class: stage.isTool ? "stage tool" : "stage", role: "tab", onclick: () => update({ view: stage.id }) },
      stage.label,
    );
    return { stage, element };
  });
  work.watchParts(
    (it) => [stageOf(it), unitOf(it).language, it.comparison !== null],
    (it) => {
      for (const { stage, element } of tabs)
        markSelected(element, stage === stageOf(it)).hidden = !stage.languages.includes(unitOf(it).language);
      document.body.dataset.view =
        ["assembly", "layout"].includes(stageOf(it).id) && it.comparison ? "comparison" : stageOf(it).id;
    },
  );
  const start = h("span", { class: "stage start", "aria-hidden": "true" }, "Source");
  return withArrowKeys(
    h(
      "nav",
      { class: "pipeline", role: "tablist", "aria-label": "Stages" },
      start,
      tabs.map(({ element }) => element),
    ),
    "button",
  );
}

export function stagePane(): HTMLElement {
  const element = h("div", { class: "stages" });
  const views = new Map<Stage, View>();
  let shown: View | undefined;
  whenSettled((workspace) => {
    const stage = stageOf(workspace);
    const view = views.get(stage) ?? stage.create();
    views.set(stage, view);
    if (view !== shown) {
      shown?.leave();
      colourLines([]);
      fill(element, view.element);
      shown = view;
    }
    view.refresh(workspace);
  });
  return element;
}

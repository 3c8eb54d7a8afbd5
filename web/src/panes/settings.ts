/** The choices of target and level, which the header and the second assembly pane both offer. */

import type { Choice } from "../ui/controls";
import { targets } from "../work/state";

export const LEVELS: Choice[] = ["0", "1", "2", "3", "s"].map((level) => [level, `-O${level}`]);

export function targetChoices(): Choice[] {
  return targets.map(({ name }) => [name, name]);
}

import { fill, h, slot } from './dom.js';
import { repeat } from './repeat.js';
import { note } from './widgets.js';

/**
 * An element that shows what `load` gives, again every `ms`, and says so when that fails. `refresh` asks for a turn soon.
 */
export function live(signal, ms, load, draw) {
  const trouble = h('div');
  const content = slot('div.stack', draw);
  const refresh = repeat(signal, ms, async () => {
    try {
      content.set(await load());
      fill(trouble);
    } catch (fault) {
      fill(trouble, note('bad', fault.message));
      return !fault.lasting;
    }
  });
  return { element: h('div.stack', trouble, content.element), refresh };
}

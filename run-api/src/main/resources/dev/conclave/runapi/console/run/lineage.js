import { h } from '../kit/dom.js';
import { joined, shorten, words } from '../kit/format.js';
import { badge, runLink, stateOf } from '../kit/widgets.js';
import { get } from '../server/api.js';

const MAX_RUNS = 40;

/** The tree of runs that this one is part of, or nothing if it is alone. A large one is cut, farthest from the run first. */
export async function lineageOf(run, signal) {
  const known = new Map([[run.id, run]]);
  let root = run;
  while (root.parent && known.size < MAX_RUNS / 2) {
    // It may have been deleted, or be somebody else's.
    const parent = await get(`runs/${root.parent}`, signal).catch(() => null);
    if (!parent) break;
    known.set(parent.id, parent);
    root = parent;
  }
  // A map is also walked over what is added meanwhile.
  for (const id of known.keys()) {
    if (known.size >= MAX_RUNS) break;
    (await get(`runs?parent=${id}&limit=${MAX_RUNS}`, signal)).runs.forEach((child) => known.has(child.id) || known.set(child.id, child));
  }
  if (known.size === 1 && !run.parent) return null;
  const children = Map.groupBy([...known.values()].toSorted((a, b) => a.created_at.localeCompare(b.created_at)), ({ parent }) => parent);
  const branch = (one) => h('li', { 'aria-current': one === run && 'true' },
    h('div.row', one === run ? h('strong.mono', one.id) : runLink(one.id), badge(stateOf(one)),
      h('span.muted.fine', joined(one.lineage && `${words(one.lineage.relation)}${one === root ? ` of ${one.parent}` : ''}`,
        one.lineage?.agent && `from ${one.lineage.agent}`, shorten(one.task, 80)))),
    children.has(one.id) && h('ul', children.get(one.id).map(branch)));
  return [h('h2', 'Lineage'), h('ul', branch(root))];
}

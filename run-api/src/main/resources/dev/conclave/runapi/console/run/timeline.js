import { h } from '../kit/dom.js';
import { duration } from '../kit/format.js';
import { time, toneOf } from '../kit/widgets.js';

/** One lane for each agent, with a bar for each attempt and a mark for each refusal. */
export function timeline({ start, now, lanes, notes }) {
  // The browser's clock may be behind the server's.
  const end = Math.max(now, start + 1, ...lanes.flatMap(({ spans }) => spans.map((span) => span.to ?? span.from)));
  const at = (instant) => `${Math.min(100, Math.max(0, ((instant - start) / (end - start)) * 100))}%`;
  const bar = ({ from, to = end, status = 'running' }) => {
    const label = `${status}, from ${duration(from - start)} for ${duration(to - from)}`;
    return h(`span.bar.${toneOf(status)}`, { role: 'img', 'aria-label': label, title: label, vars: { from: at(from), to: at(to) } });
  };
  const refused = lanes.some(({ denials }) => denials.length > 0);
  return [
    h('h2', 'Timeline'),
    h('div.lanes',
      lanes.map(({ name, spans, denials }) => [
        h('span.name', name),
        h('div.lane', spans.map(bar), denials.map((instant) => h('span.mark', { vars: { from: at(instant) } }))),
      ]),
      h('span'),
      h('div.axis.muted.fine', h('span', '0'), refused && h('span.key', 'denied request'), h('span', duration(end - start)))),
    notes.length > 0 && h('ul.notes.fine', notes.map((entry) => h('li', time(entry.time), ' ', entry.text))),
  ];
}

// Charts of plain elements. Each is one image to a screen reader, and its page has the same figures in a table.
import { h } from '../kit/dom.js';
import { percent, usd } from '../kit/format.js';

const share = (part, whole) => `${whole > 0 ? (100 * part) / whole : 0}%`;

export const COLOURS = 6;

export const swatch = (index) => h(`i.swatch.series-${Math.min(index, COLOURS - 1)}`);

function frame(label, [top, bottom], [left, right], caption, content) {
  return h('div.chart', { role: 'img', 'aria-label': label },
    h('div.scale', h('span', top), h('span', bottom)), content,
    h('span'), h('div.axis.muted.fine', h('span', left), h('span', caption), h('span', right)));
}

/** One column for each day, with a part for each series. `limit` is drawn as a line. */
export function columns(label, days, limit) {
  const totalOf = ({ parts }) => parts.reduce((sum, { value }) => sum + value, 0);
  const top = Math.max(limit ?? 0, ...days.map(totalOf));
  return frame(label, [usd(top), '$0'], [days[0].day, days.at(-1).day], 'UTC', h('div.plot.days',
    days.map(({ day, parts }) => h('div.day', parts.map(({ name, value }, index) =>
      value > 0 && h(`span.series-${index}`, { title: `${day}, ${name}: ${usd(value)}`, vars: { height: share(value, top) } })))),
    limit != null && h('span.limit', { vars: { height: share(limit, top) } }, 'Budget')));
}

/** Each point's pass rate, with its interval, against its cost. */
export function ratesByCost(points) {
  const right = Math.max(...points.map(({ cost }) => cost)) * 1.2;
  const label = `Pass rate against cost. ${points.map(({ name, rate, cost }) => `${name}: ${percent(rate)} at ${usd(cost)}`).join('; ')}`;
  return frame(label, ['100 %', '0 %'], ['$0', usd(right)], 'Cost of a task', h('div.plot', points.map(({ name, rate, low, high, cost }, index) =>
    h(`div.point.series-${Math.min(index, COLOURS - 1)}`, { vars: { x: share(cost, right), y: share(rate, 1), low: share(low, 1), high: share(high, 1) } },
      h('span.interval'), h('span.dot', { title: name }, h('span', name))))));
}

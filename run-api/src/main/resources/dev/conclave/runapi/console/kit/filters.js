import { h } from './dom.js';
import { field, form, showFault } from './forms.js';
import { address } from './widgets.js';

/**
 * A bar of filters whose values live in the address, so that a search can be shared and Back undoes it. A definition's
 * `stored` makes what was typed into what the address and the API take, and its `shown` is the way back.
 */
export function filterBar(path, query, definitions) {
  const fields = new Map(Object.entries(definitions).map(([name, { label, stored, shown = String, ...rest }]) =>
    [name, field(name, label, { value: shown(query.get(name) ?? ''), ...rest })]));
  const general = h('div');
  const withValues = (valueOf) => new URLSearchParams([...fields.keys()]
    .map((name) => [name, (definitions[name].stored ?? String)(valueOf(name))]).filter(([, value]) => value));
  const typed = () => withValues((name) => fields.get(name).value);
  const parameters = () => withValues((name) => query.get(name) ?? '');
  const apply = () => {
    const next = address(path, Object.fromEntries(typed()));
    if (next === location.hash) dispatchEvent(new HashChangeEvent('hashchange'));
    else location.hash = next;
  };
  const active = parameters().size > 0;
  const bar = form('.filters', apply, [...fields.values()].map((one) => one.element),
    h('div.row', h('button', { id: 'search' }, 'Search'), active && h('a.button.quiet', { href: `#${path}` }, 'Clear')));
  bar.role = 'search';
  return {
    element: h('div', bar, general),
    active,
    /** What the address says. */
    parameters,
    /** What the fields say, whether or not it has been searched for. */
    typed,
    showFault: (fault) => showFault(fault, [...fields.values()], (name) => fields.get(name.split('.')[0]), general),
  };
}

const LOCAL_TIME = /^(\d{4})-(\d\d)-(\d\d)(?:[ T](\d\d?):(\d\d)(?::(\d\d))?)?$/;

/** Typed in the browser's zone, and kept as an instant. A date alone is its start, or `days` after that. */
function moment(label, days) {
  const two = (number) => String(number).padStart(2, '0');
  return {
    label,
    placeholder: '2026-03-01 14:30',
    stored(text) {
      const [, year, month, day, hour, minute = 0, second = 0] = LOCAL_TIME.exec(text) ?? [];
      const time = new Date(year, month - 1, day, hour ?? 0, minute, second);
      if (time.getMonth() !== month - 1 || time.getDate() !== Number(day)) return text;
      if (hour === undefined) time.setDate(time.getDate() + days);
      return time.toISOString();
    },
    shown(instant) {
      const time = new Date(instant);
      if (!instant.endsWith('Z') || Number.isNaN(time.getTime())) return instant;
      const clock = time.toTimeString().slice(0, 8).replace(/:00$/, '');
      if (clock === '00:00') time.setDate(time.getDate() - days);
      return `${time.getFullYear()}-${two(time.getMonth() + 1)}-${two(time.getDate())}${clock === '00:00' ? '' : ` ${clock}`}`;
    },
  };
}

export const PERIOD = { since: moment('From', 0), until: moment('Until', 1) };

export const anyOf = (...values) => ({ '': 'Any', ...Object.fromEntries(values.map((value) => [value, value])) });

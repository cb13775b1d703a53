import { h } from './dom.js';
import { field, form, showFault } from './forms.js';
import { address } from './widgets.js';

/** A bar of filters whose values live in the address, so that a search can be shared and Back undoes it. */
export function filterBar(path, query, definitions) {
  const fields = new Map(Object.entries(definitions).map(([name, { label, ...rest }]) =>
    [name, field(name, label, { value: query.get(name) ?? '', ...rest })]));
  const general = h('div');
  const given = [...fields.keys()].filter((name) => query.get(name));
  const apply = () => {
    const next = address(path, Object.fromEntries([...fields].map(([name, one]) => [name, one.value])));
    if (next === location.hash) dispatchEvent(new HashChangeEvent('hashchange'));
    else location.hash = next;
  };
  const bar = form('.filters', apply, [...fields.values()].map((one) => one.element),
    h('div.row', h('button', { id: 'search' }, 'Search'), given.length > 0 && h('a.button.quiet', { href: `#${path}` }, 'Clear')));
  bar.role = 'search';
  return {
    element: h('div', bar, general),
    active: given.length > 0,
    /** As the API takes them. A date field holds the browser's local time. */
    parameters: () => new URLSearchParams(given.map((name) => [name, forApi(definitions[name], query.get(name))])),
    showFault: (fault) => showFault(fault, [...fields.values()], (name) => fields.get(name.split('.')[0]), general),
  };
}

function forApi({ type }, value) {
  return type === 'datetime-local' && !Number.isNaN(Date.parse(value)) ? new Date(value).toISOString() : value;
}

export const PERIOD = {
  since: { label: 'From', type: 'datetime-local' },
  until: { label: 'Until', type: 'datetime-local' },
};

export const anyOf = (...values) => ({ '': 'Any', ...Object.fromEntries(values.map((value) => [value, value])) });

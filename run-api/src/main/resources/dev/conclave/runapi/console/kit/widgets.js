// The small parts that pages share.
import { download } from '../server/api.js';
import { fill, h } from './dom.js';
import { bytes, count, moment, shorten, words } from './format.js';

const TOAST_MS = 10_000;
const COPIED_MS = 1500;
const NEARLY_SPENT = 0.9;
const TONES = {
  good: ['succeeded', 'strong', 'moderate', 'allowed', 'ready', 'alive', 'healthy', 'won', 'winner', 'passed', 'active'],
  live: ['running', 'synthesizing'],
  accent: ['default'],
  warn: ['paused', 'stopping', 'stopped', 'weak', 'flagged', 'frozen', 'drained'],
  bad: ['failed', 'rejected', 'deadlock', 'denied', 'unhealthy', 'failed_check'],
};

export const toneOf = (state) => Object.keys(TONES).find((tone) => TONES[tone].includes(state)) ?? 'plain';

export const badge = (state, label = words(state)) => h(`span.badge.${toneOf(state)}`, label);

/** How a run or an agent stands, with the states in between. */
export function stateOf({ status, stopping, paused }) {
  if (stopping) return 'stopping';
  return paused ? 'paused' : status;
}

export const meter = (label, value, max) =>
  h('meter', { value, max, high: max * NEARLY_SPENT, optimum: 0, 'aria-label': label });

export const note = (tone, ...content) => h(`div.note.${tone}`, { role: tone === 'bad' ? 'alert' : 'status' }, content);

export const empty = (title, ...help) => h('div.empty', h('h2', title), help.map((line) => h('p', line)));

export const heading = (title, ...actions) => h('div.heading', h('h1', title), h('div.row', actions));

export const card = (title, ...content) => h('section.card', h('h2', title), content);

export const time = (instant) => h('time', { datetime: instant, title: instant }, moment(instant));

export const runLink = (id) => h('a.mono', { href: `#/runs/${encodeURIComponent(id)}`, 'data-key': id }, id);

/** The address of a page, with the parameters that have a value. */
export function address(path, parameters) {
  const query = String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)));
  return `#${path}${query && '?'}${query}`;
}

export const toasts = h('div.toasts');

export function toast(label, fault) {
  const shown = toasts.appendChild(note('bad', `${label}: ${fault.message}`));
  setTimeout(() => shown.remove(), TOAST_MS);
}

/** A button that ignores clicks while its action is under way, and reports the action's failure. */
export function button(label, action, classes = '', attributes = {}) {
  const control = h(`button${classes}`, { type: 'button', 'data-key': label, ...attributes }, label);
  control.addEventListener('click', async () => {
    if (control.ariaBusy) return;
    control.ariaBusy = 'true';
    try {
      await action();
    } catch (fault) {
      toast(label, fault);
    } finally {
      control.ariaBusy = null;
    }
  });
  return control;
}

/** By a copy event, since a page that is served over plain HTTP has no navigator.clipboard. */
export function copyButton(label, text, attributes = {}) {
  return button(label, () => {
    const supply = (event) => {
      event.clipboardData.setData('text/plain', text);
      event.preventDefault();
    };
    document.addEventListener('copy', supply);
    const done = document.execCommand('copy');
    document.removeEventListener('copy', supply);
    if (!done) throw new Error('The browser refused.');
    const confirmation = toasts.appendChild(note('good', 'Copied.'));
    setTimeout(() => confirmation.remove(), COPIED_MS);
  }, '.small', attributes);
}

/** The prefix tells the saved file from those of the same name that other agents have left. */
export function artifact({ name, sha256, bytes: size }, prefix = '') {
  const save = () => download(`artifacts/${encodeURIComponent(sha256)}`, `${prefix}${name.split('/').pop()}`);
  return button(`↓ ${shorten(name, 80)} (${bytes(size)})`, save, '.small');
}

/** A text of any length. Only its start is laid out until the reader asks for more. */
export function longText(selector, text, limit = 1200) {
  const element = h(`${selector}.text`);
  const show = (length) => fill(element, shorten(text, length), text.length > length && [
    ' ', button(`Show more (${count(text.length - length)} characters)`, () => show(length * 20), '.link', { 'data-key': 'more' }),
  ]);
  show(limit);
  return element;
}

/** A disclosure whose content is made when it is first opened. */
export function disclosure(summary, content, open = false) {
  const details = h('details', h('summary', summary));
  details.addEventListener('toggle', () => details.append(content()), { once: true });
  details.open = open;
  return details;
}

/** `columns` maps each heading to its cell's function. On a narrow window a row becomes a block of labelled cells. */
export function table(columns, rows) {
  const entries = Object.entries(columns);
  return h('table.records',
    h('thead', h('tr', entries.map(([label]) => h('th', { scope: 'col', 'data-label': label }, label)))),
    h('tbody', rows.map((row) => h('tr', entries.map(([label, cell]) => h('td', { 'data-label': label }, cell(row)))))));
}

/** The address holds the cursor of each page on the way here, which is how the page before can be found. */
export function pager(path, query, nextCursor) {
  const cursors = query.get('cursor')?.split(',') ?? [];
  const link = (label, way) => h('a.button', { href: address(path, { ...Object.fromEntries(query), cursor: way.join(',') }), 'data-key': label }, label);
  return h('nav.row.pager', { 'aria-label': 'Pages' }, cursors.length > 1 && link('First page', []),
    cursors.length > 0 && link('Previous', cursors.slice(0, -1)), nextCursor && link('Next', [...cursors, nextCursor]));
}

/** The parameters of a search, with the cursor of the page that the address names. */
export function paged(parameters, query) {
  if (query.has('cursor')) parameters.set('cursor', query.get('cursor').split(',').pop());
  return parameters;
}

import { fill, h } from '../kit/dom.js';
import { describe, storedWords } from '../kit/events.js';
import { anyOf, filterBar, PERIOD } from '../kit/filters.js';
import { plural, shorten } from '../kit/format.js';
import { artifact, badge, button, disclosure, empty, heading, longText, note, paged, pager, runLink, table, time } from '../kit/widgets.js';
import { download, get } from '../server/api.js';
import { session } from '../server/session.js';

const FILTERS = {
  q: { label: 'Text', type: 'search' },
  run_id: { label: 'Run' },
  agent: { label: 'Agent' },
  type: { label: 'Type', placeholder: 'egress,control' },
  tool: { label: 'Tool', placeholder: 'shell' },
  host: { label: 'Host' },
  decision: { label: 'Decision', options: anyOf('allowed', 'denied') },
  ...PERIOD,
  order: { label: 'Order', options: { '': 'Newest first', oldest: 'Oldest first' } },
};

const COLUMNS = {
  Time: (event) => time(event.time),
  Run: (event) => [event.run_id === '_system' ? 'system' : runLink(event.run_id), h('div.muted.fine', event.agent)],
  Type: (event) => [h('code', event.type), h('div.muted.fine', event.witness)],
  Event: (event) => {
    const { text, decision } = describe(event);
    return disclosure([decision && [badge(decision), ' '], shorten(text || event.type, 200)], () =>
      h('div.stack', longText('pre.code', JSON.stringify(event, null, 2), 5000), h('div.row', event.artifacts?.map((one) => artifact(one)))));
  },
};

export function auditPage({ query, signal }) {
  const filters = filterBar('/audit', query, FILTERS);
  const run = query.get('run_id');
  const verification = verifier(run, signal);
  const results = h('div', h('p.muted', 'Searching…'));
  const parameters = paged(forApi(filters.parameters()), query);
  parameters.set('order', query.get('order') ?? 'newest');
  get(`audit/events?${parameters}`, signal).then(({ events, next_cursor: next }) => {
    fill(results, events.length > 0 ? h('div.card.flush.events', table(COLUMNS, events)) : nothing(filters.active),
      pager('/audit', query, next));
    if (run && events.length > 0 && !query.has('cursor')) verification.verify();
  }, (fault) => {
    fill(results);
    filters.showFault(fault);
  });

  const save = (format) => download(`audit/export?format=${format}&${forApi(filters.typed())}`, `conclave-audit.${format}`);
  const saveBundle = () => download(`audit/export?${new URLSearchParams({ format: 'bundle', run_id: run })}`, `${run}.audit.zip`);
  return h('div.stack',
    heading('Audit', h('a.button', { href: '#/hosts' }, 'Denied hosts'), button('Export CSV', () => save('csv')), button('Export NDJSON', () => save('ndjson')),
      run && button('Export signed bundle', saveBundle)),
    filters.element, (run || session.may('oversee')) && verification.element, results);
}

function forApi(parameters) {
  if (parameters.has('q')) parameters.set('words', storedWords(parameters.get('q')));
  ['q', 'order'].forEach((name) => parameters.delete(name));
  return parameters;
}

/** Verifying reads every row and blob, so the whole trail waits for a click. */
function verifier(run, signal) {
  const element = h('div.verification');
  const subject = run ? `the trail of ${run}` : 'the whole trail';
  const show = (tone, ...content) => fill(element, note(tone, h('div', content), button('Verify', verify, '.small')));
  async function verify() {
    fill(element, note('plain', h('div', `Verifying ${subject}…`), h('button.small', { 'aria-busy': 'true', 'data-key': 'Verify' }, 'Verify')));
    try {
      const verdict = await get(`audit/verify?${new URLSearchParams(run ? { run_id: run } : {})}`, signal);
      const counts = `${plural(verdict.events, 'event')}, ${plural(verdict.blobs, 'blob')} and ${plural(verdict.checkpoints, 'signed checkpoint')}`;
      if (verdict.ok) show('good', h('strong', 'Intact. '), `Verified ${subject}: ${counts}.`);
      else show('bad', h('strong', 'Not intact. '), `Verifying ${subject} found:`, h('ul', verdict.problems.map(({ message }) => h('li', message))));
    } catch (fault) {
      show('warn', h('strong', 'Not verified. '), fault.message);
    }
  }
  show('plain', h('strong', 'Not verified yet. '), `Check ${subject} against its hashes and signatures.`);
  return { element, verify };
}

function nothing(filtered) {
  return filtered
    ? empty('No event matches', 'An event must pass every filter. Widen them, or clear them.')
    : empty('Nothing has happened yet', 'Every message, connection, model call and switch will be recorded here.');
}

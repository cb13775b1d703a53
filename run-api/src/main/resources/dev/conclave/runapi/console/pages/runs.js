import { h, slot } from '../kit/dom.js';
import { anyOf, filterBar, PERIOD } from '../kit/filters.js';
import { cost, duration, joined, shorten } from '../kit/format.js';
import { repeat } from '../kit/repeat.js';
import { badge, empty, heading, paged, pager, stateOf, table, time, toneOf } from '../kit/widgets.js';
import { get } from '../server/api.js';
import { session } from '../server/session.js';

const PAGE = 25;
const EVERY_MS = 2000;
const MAX_DOTS = 10;
const FILTERS = {
  q: { label: 'Task, id or repository', type: 'search' },
  status: {
    label: 'Status',
    options: {
      '': 'Any',
      'queued,running,paused,synthesizing': 'not ended',
      ...anyOf('queued', 'running', 'paused', 'synthesizing', 'succeeded', 'failed', 'cancelled', 'rejected'),
    },
  },
  started_by: { label: 'Started by' },
  metadata: { label: 'Metadata', placeholder: 'team=shop' },
  ...PERIOD,
};

const COLUMNS = {
  Status: (run) => badge(stateOf(run)),
  Task: (run) => [
    h('a.task', { href: `#/runs/${encodeURIComponent(run.id)}`, 'data-key': run.id }, shorten(run.task || run.id, 200)),
    h('div.muted.fine', joined(run.id, run.started_by, run.repository?.name)),
  ],
  Agents: ({ agents }) => h('span.dots',
    agents.slice(0, MAX_DOTS).map((agent) => h(`i.${toneOf(stateOf(agent))}`, { title: `${agent.name}: ${stateOf(agent)}` })),
    h('span.muted', `${agents.filter((agent) => agent.status === 'succeeded').length}/${agents.length}`)),
  Consensus: ({ result }) => (result && result.consensus_level !== 'none' ? badge(result.consensus_level) : '–'),
  Cost: cost,
  Took: (run) => (run.finished_at ? duration(Date.parse(run.finished_at) - Date.parse(run.created_at)) : '–'),
  Started: (run) => time(run.created_at),
};

export function runsPage({ query, signal }) {
  const filters = filterBar('/runs', query, FILTERS);
  const list = slot('div', ({ runs, next_cursor: next }) => [
    runs.length > 0 ? h('div.card.flush.runs', table(COLUMNS, runs)) : nothing(filters.active),
    pager('/runs', query, next),
  ]);
  repeat(signal, EVERY_MS, async () => {
    try {
      list.set(await get(`runs?${parametersOf(filters, query)}`, signal));
      filters.showFault(null);
    } catch (fault) {
      filters.showFault(fault);
      return !fault.lasting;
    }
  });
  return h('div.stack', heading('Runs', session.may('run') && h('a.button.primary', { href: '#/new' }, 'New run')), filters.element, list.element);
}

function parametersOf(filters, query) {
  const parameters = filters.parameters();
  if (parameters.has('metadata')) {
    const text = parameters.get('metadata');
    const [, key, value] = /^(.+?)=(.+)$/.exec(text) ?? /^(.+?):(.+)$/.exec(text) ?? [];
    if (!key) throw Object.assign(new Error(), { lasting: true, errors: [{ field: 'metadata', message: 'write it as KEY=VALUE, such as team=shop' }] });
    parameters.delete('metadata');
    parameters.set(`metadata.${key.trim()}`, value.trim());
  }
  parameters.set('limit', PAGE);
  return paged(parameters, query);
}

function nothing(filtered) {
  return filtered
    ? empty('No run matches', 'Widen the filters, or clear them.')
    : empty('No runs yet', 'A run gives one task to several agents and makes one answer of theirs.',
      session.may('run') && [h('a', { href: '#/new?mode=file' }, 'Try an example that needs no model key'), ', or use ', h('code', 'conclave run FILE'), '.']);
}

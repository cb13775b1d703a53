import { h } from '../kit/dom.js';
import { count, duration, joined, percent, plural, usd } from '../kit/format.js';
import { live } from '../kit/live.js';
import { badge, button, card, copyButton, empty, heading, runLink, table, time, toneOf } from '../kit/widgets.js';
import { download, get, post } from '../server/api.js';
import { session } from '../server/session.js';
import { ratesByCost, swatch } from './charts.js';

const EVERY_MS = 2000;
const LISTED_RUNS = 100;
const ORDER = ['succeeded', 'failed', 'cancelled', 'running', 'pending'];

const sizeOf = (tasks) => Object.values(tasks).reduce((sum, some) => sum + some, 0);

const endedOf = (tasks) => sizeOf(tasks) - tasks.running - tasks.pending;

const spent = (batch) => `${usd(batch.cost_usd)}${batch.max_cost_usd == null ? '' : ` of ${usd(batch.max_cost_usd)}`}`;

function progress({ tasks }) {
  const parts = ORDER.filter((status) => tasks[status] > 0);
  return h('div.stack.tight',
    h('div.progress', { role: 'progressbar', 'aria-label': 'Tasks that have ended', 'aria-valuenow': endedOf(tasks), 'aria-valuemax': sizeOf(tasks) },
      parts.map((status) => h(`span.${status === 'pending' ? 'idle' : toneOf(status)}`, { vars: { weight: tasks[status] } }))),
    h('span.muted.fine', joined(...parts.map((status) => `${count(tasks[status])} ${status}`))));
}

export function batchesPage({ signal }) {
  const columns = {
    Status: (batch) => badge(batch.status),
    Batch: ({ id, owner }) => [h('a.mono', { href: `#/batches/${id}`, 'data-key': id }, id), h('div.muted.fine', owner)],
    Tasks: progress,
    Cost: spent,
    Started: (batch) => time(batch.created_at),
  };
  return h('div.stack', heading('Batches'), live(signal, EVERY_MS, () => get('batches', signal), ({ batches }) => (batches.length > 0
    ? h('div.card.flush', table(columns, batches))
    : empty('No batches yet', 'A batch runs one template on many tasks, and compares its agents.', h('code', 'conclave batch run TEMPLATE TASKS')))).element);
}

export function batchPage({ id, signal }) {
  let details;
  /** The report and the list of runs are large, so they are fetched again only when a task has moved on. */
  async function load() {
    const batch = await get(`batches/${id}?runs=false`, signal);
    const mark = JSON.stringify(batch.tasks);
    if (details?.mark !== mark) {
      const [{ runs }, report] = await Promise.all([get(`batches/${id}`, signal), get(`batches/${id}/report`, signal)]);
      const troubled = (run) => Number(run.status !== 'succeeded');
      details = { mark, report, runs: runs.toSorted((a, b) => troubled(b) - troubled(a)).slice(0, LISTED_RUNS) };
    }
    return { batch, ...details };
  }
  const act = (label, classes) => button(`${label} batch`, () => post(`batches/${id}/${label.toLowerCase()}`).finally(view.refresh), classes);
  const view = live(signal, EVERY_MS, load, ({ batch, report, runs }) => [
    h('div.heading',
      h('div.row', h('h1', `Batch ${id}`), h('span', { role: 'status' }, badge(batch.cancelled_by && !batch.finished_at ? 'stopping' : batch.status))),
      h('div.row', button('Export CSV', () => download(`batches/${id}/report?format=csv`, `${id}.csv`)),
        session.may('run') && (batch.finished_at
          ? batch.tasks.pending + batch.tasks.cancelled > 0 && act('Resume', '')
          : !batch.cancelled_by && act('Cancel', '.danger')))),
    card('Progress', progress(batch), h('p', joined(plural(sizeOf(batch.tasks), 'task'), spent(batch), `by ${batch.owner}`, batch.reason))),
    comparison(report),
    report.recommendation && advice(report.recommendation),
    runs.length > 0 && card('Runs', runs.length === LISTED_RUNS && h('p.muted', `The first ${LISTED_RUNS}, with those that have not succeeded on top.`),
      table({ Task: (run) => run.task_id, Status: (run) => badge(run.status), Run: (run) => runLink(run.id) }, runs)),
  ]);
  return view.element;
}

function comparison({ agents, panel }) {
  if (agents.length === 0) return null;
  const rows = [...agents, ...(panel ? [{ ...panel, agent: 'the panel' }] : [])];
  const scored = rows.filter((row) => row.scored > 0);
  const costOf = (row) => row.cost_usd / (row.tasks || 1);
  return card('Agents',
    scored.length > 0
      ? ratesByCost(scored.map((row) => ({ name: row.agent, rate: row.pass_rate, low: row.pass_rate_low, high: row.pass_rate_high, cost: costOf(row) })))
      : h('p.muted', 'A pass rate needs a check, or tasks that say what is expected.'),
    table({
      Agent: (row) => [row.scored > 0 && swatch(scored.indexOf(row)), row.agent, h('div.muted.fine', row.model)],
      Passed: (row) => `${count(row.passed)} of ${count(row.scored)}`,
      Rate: (row) => (row.scored > 0 ? [percent(row.pass_rate), h('span.muted', ` (${percent(row.pass_rate_low)} to ${percent(row.pass_rate_high)})`)] : '–'),
      Alone: (row) => row.passed_alone ?? '–',
      'Per task': (row) => usd(costOf(row)),
      Time: (row) => duration(row.mean_duration_ms),
    }, rows));
}

function advice({ yaml, pass_rate: rate, cost_usd_per_task: cost, best_agent: best }) {
  return card('The cheapest tiers that match the best agent',
    h('p', `${percent(rate)} at ${usd(cost)} a task, where ${best.agent} has ${percent(best.pass_rate)} at ${usd(best.cost_usd_per_task)}.`),
    h('pre.code.text', yaml), h('div.row', copyButton('Copy', yaml)));
}

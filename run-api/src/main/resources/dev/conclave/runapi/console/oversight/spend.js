// What was spent each day. Under a budget the days add up, so that they can be held against its limit.
import { fill, h } from '../kit/dom.js';
import { filterBar, PERIOD } from '../kit/filters.js';
import { count, joined, usd } from '../kit/format.js';
import { live } from '../kit/live.js';
import { address, badge, card, empty, heading, meter, note, table, time } from '../kit/widgets.js';
import { get } from '../server/api.js';
import { COLOURS, columns, swatch } from './charts.js';

const EVERY_MS = 5000;
const DAY_MS = 86_400_000;
const USUAL_DAYS = 30;
const MAX_DAYS = 400;
const GROUPS = { '': 'Profile', owner: 'Owner', 'metadata.team': 'Team, by metadata', model: 'Model' };

export function spendPage({ query, signal }) {
  const chosen = query.get('budget');
  const filters = filterBar('/spend', query, { by: { label: 'By', options: GROUPS }, budget: { label: 'Budget', list: 'budgets' }, ...(!chosen && PERIOD) });
  const results = h('div.stack', h('p.muted', 'Adding up…'));
  const budgets = live(signal, EVERY_MS, () => get('budgets', signal), ({ budgets: all }) => all.length > 0 && [
    h('div.grid.wide', all.map((budget) => budgetCard(budget, query))), h('datalist', { id: 'budgets' }, all.map(({ name }) => h('option', { value: name }))),
  ]);
  async function load() {
    const budget = chosen && (await get('budgets', signal)).budgets.find(({ name }) => name === chosen);
    if (chosen && !budget) throw new Error(`No budget is named ${chosen}.`);
    const by = query.get('by') || 'profile';
    const given = filters.parameters();
    const until = budget?.resets_at ?? given.get('until') ?? new Date(Date.now() + 1000).toISOString();
    const since = budget ? startOf(budget) : given.get('since') ?? `${dayOf((Date.parse(until) || Date.now()) - (USUAL_DAYS - 1) * DAY_MS)}T00:00:00Z`;
    const groups = new Set(['day', by, ...(budget ? ['profile', 'owner'] : [])]);
    const { costs, truncated } = await get(`audit/costs?${new URLSearchParams({ by: [...groups], since, until, limit: 10_000 })}`, signal);
    const rows = costs.filter((row) => !budget || covers(budget, row))
      .map((row) => ({ ...row, name: (by.startsWith('metadata.') ? row.metadata?.[by.slice('metadata.'.length)] : row[by]) ?? 'none' }));
    fill(results, truncated && note('warn', 'There is too much to add up, so the last days are missing. Choose a shorter time.'),
      rows.length > 0 ? report(rows, daysOf(since, until), budget) : empty('Nothing was spent', 'Model calls and priced sandboxes show here.'));
  }
  load().catch((fault) => {
    fill(results);
    filters.showFault(fault);
  });
  return h('div.stack', heading('Spend'), budgets.element, filters.element, results);
}

function budgetCard({ name, spent_usd: spent, max_cost_usd: limit, period, resets_at: reset, exhausted, profiles = [], owners = [] }, query) {
  return h('article.card.figure', { 'aria-label': name },
    h('div.heading', h('h2', h('a', { href: address('/spend', { by: query.get('by'), budget: name }), 'data-key': name }, name)), exhausted && badge('failed', 'spent')),
    h('div.value', usd(spent), h('span.muted', ` of ${usd(limit)} a ${period}`)), meter(`Spent of ${name}`, spent, limit),
    h('p.muted.fine', joined(...profiles, ...owners), profiles.length + owners.length > 0 && ' · ', 'starts again ', time(reset)));
}

const dayOf = (ms) => new Date(ms).toISOString().slice(0, 10);

function daysOf(since, until) {
  const last = Math.floor((Date.parse(until) - 1) / DAY_MS);
  const length = Math.min(MAX_DAYS, last - Math.floor(Date.parse(since) / DAY_MS) + 1);
  return Array.from({ length }, (_, index) => dayOf((last - length + 1 + index) * DAY_MS));
}

function startOf({ resets_at: reset, period }) {
  const start = new Date(reset);
  if (period === 'month') start.setUTCMonth(start.getUTCMonth() - 1);
  else start.setUTCDate(start.getUTCDate() - (period === 'week' ? 7 : 1));
  return start.toISOString();
}

function covers({ profiles = [], owners = [] }, { profile, owner }) {
  return (profiles.length === 0 || profiles.includes(profile)) && (owners.length === 0 || owners.includes(owner));
}

const sum = (rows, key = 'cost_usd') => rows.reduce((total, row) => total + row[key], 0);

function report(rows, days, budget) {
  const groups = [...Map.groupBy(rows, ({ name }) => name)].map(([name, own]) => ({ name, own, total: sum(own) })).toSorted((a, b) => b.total - a.total);
  const series = groups.length > COLOURS
    ? [...groups.slice(0, COLOURS - 1), { name: 'others', own: groups.slice(COLOURS - 1).flatMap(({ own }) => own) }]
    : groups;
  const today = dayOf(Date.now());
  const counts = (row, day) => (budget ? row.day <= day && day <= today : row.day === day);
  const title = budget ? `${budget.name} so far: ${usd(sum(rows))} of ${usd(budget.max_cost_usd)}` : `${usd(sum(rows))} in all`;
  return card(title,
    columns(`Spend by day. ${title}`, days.map((day) =>
      ({ day, parts: series.map(({ name, own }) => ({ name, value: sum(own.filter((row) => counts(row, day))) })) })), budget?.max_cost_usd),
    table({
      Name: (group) => [swatch(groups.indexOf(group)), group.name],
      Cost: ({ own, total }) => `${own.every((row) => row.cost_complete) ? '' : '≥ '}${usd(total)}`,
      'Model calls': ({ own }) => count(sum(own, 'calls')),
    }, groups));
}

// One run. The run object says how things stand, and the event stream says how they came about.
import { confirmation } from '../kit/dialog.js';
import { fill, h, slot } from '../kit/dom.js';
import { joined, shorten } from '../kit/format.js';
import { repeat } from '../kit/repeat.js';
import { address, badge, button, disclosure, empty, longText, note, stateOf, time } from '../kit/widgets.js';
import { get, post, remove } from '../server/api.js';
import { session } from '../server/session.js';
import { followRun } from '../server/stream.js';
import { Activity } from './activity.js';
import { agentCard } from './agent.js';
import { comparison } from './compare.js';
import { figures } from './figures.js';
import { lineageOf } from './lineage.js';
import { resultOf } from './result.js';
import { recheckButton, retryButton, steering } from './steering.js';
import { timeline } from './timeline.js';

const EVERY_MS = 1000;
const DRAW_MS = 100;
const MAX_TITLE = 160;
const CHANGES_THE_RUN = /^(run|agent|synthesis)\.|^control$/;

export function runPage({ id, signal }) {
  const activity = new Activity();
  const view = runView(id, activity, signal, act, drawSoon);
  const trouble = h('div');
  const outage = h('div', h('p.muted', 'Loading…'));
  const page = h('div.stack', outage, trouble);
  let run;
  let drawing;

  async function act(path) {
    await post(`runs/${id}/${path}`);
    refresh();
  }

  /** However fast events come, the document changes ten times a second at most. */
  function drawSoon() {
    drawing ??= setTimeout(() => {
      drawing = undefined;
      if (!signal.aborted) view.showActivity(run);
    }, DRAW_MS);
  }

  function onEvents(events) {
    events.forEach((event) => activity.take(event));
    if (!run.finished_at && events.some(({ type }) => CHANGES_THE_RUN.test(type))) refresh();
    drawSoon();
  }

  const refresh = repeat(signal, EVERY_MS, async () => {
    const first = !run;
    try {
      run = await get(`runs/${id}`, signal);
    } catch (fault) {
      if (fault.lasting) fill(page, empty('This run cannot be shown', fault.message, h('a', { href: '#/runs' }, 'Go to the runs')));
      else fill(outage, note('bad', `The run cannot be fetched. ${fault.message} Trying again…`));
      return !fault.lasting;
    }
    fill(outage);
    if (first) {
      page.append(view.element);
      followRun(id, signal, onEvents).catch((fault) => fill(trouble, note('warn', `Its events cannot be shown. ${fault.message}`)));
    }
    document.title = `${run.status} · ${id} · Conclave`;
    view.showRun(run);
    view.showActivity(run);
    return !run.finished_at;
  });
  return page;
}

function runView(id, activity, signal, act, onSearch) {
  const head = slot('div.heading', (state) => heading(id, state, act, signal));
  const about = slot('div.about', aboutOf);
  const numbers = figures(id);
  const result = slot('section.card.result', resultOf);
  const lanes = slot('section.card.timeline', timeline);
  const lineage = h('section.card.lineage');
  const talk = session.may('run') && steering(id);
  const search = h('input', { type: 'search', placeholder: 'Find in messages', 'aria-label': 'Find in messages', oninput: onSearch });
  const groups = { agents: h('div.agents'), synthesis_agents: h('div.agents') };
  const candidates = comparison(id, activity, talk.followUp, signal);
  const section = (title, content, control) => h('section.stack.group', h('div.heading', h('h2', title), control), content);
  const cards = new Map();
  const everyone = (run) => [...run.agents, ...run.synthesis_agents];
  let drawnLineage;
  return {
    element: h('div.stack', head.element, about.element, result.element, numbers.element, candidates.element, talk.element, lineage,
      section('Agents', groups.agents, search), lanes.element, section('Setup, checks and judges', groups.synthesis_agents)),

    showRun(run) {
      const state = stateOf(run);
      head.set({
        state,
        ended: Boolean(run.finished_at),
        anyFailed: run.agents.some(({ status }) => status === 'failed' || status === 'cancelled'),
        hasPatches: Boolean(run.repository) && run.agents.some((agent) => agent.file_count > 0),
      });
      about.set([run.task, run.started_by, run.created_at, run.profile, run.repository, run.metadata]);
      result.set({ state, result: run.result });
      if (talk) talk.show(run);
      if ((run.parent || run.finished_at) && drawnLineage !== state) {
        drawnLineage = state;
        lineageOf(run, signal).then((tree) => fill(lineage, tree), (fault) => fill(lineage, `The lineage cannot be shown. ${fault.message}`));
      }
      for (const [list, group] of Object.entries(groups)) {
        for (const agent of run[list]) {
          if (!cards.has(agent.name)) {
            cards.set(agent.name, agentCard(agent.name, activity.of(agent.name).lines, act));
            group.append(cards.get(agent.name).element);
          }
          cards.get(agent.name).showAgent(agent, run);
        }
      }
      candidates.show(run);
    },

    showActivity(run) {
      const start = Date.parse(run.created_at);
      const now = run.finished_at ? Date.parse(run.finished_at) : Date.now();
      numbers.show(run, { elapsed: now - start, paused: activity.pausedMs(now), events: activity.events });
      lanes.set({
        start,
        now,
        notes: activity.notes,
        lanes: everyone(run).map(({ name }) => ({ name, spans: activity.of(name).spans, denials: activity.of(name).denials })),
      });
      everyone(run).forEach((agent) => cards.get(agent.name).showMessages(agent, search.value.trim().toLowerCase()));
    },
  };
}

function heading(id, { state, ended, anyFailed, hasPatches }, act, signal) {
  const hold = state === 'paused' ? 'Resume' : 'Pause';
  const erase = () => remove(`runs/${id}`).then(() => { location.hash = '#/runs'; });
  const afterwards = () => [
    anyFailed && retryButton(id),
    hasPatches && recheckButton(id, signal),
    state !== 'rejected' && h('a.button', { href: address('/new', { from: id }) }, 'Run again'),
    button('Delete run', () => confirmation(`Delete ${id}? Its task, messages and patches are erased for good.`, 'Delete', erase, signal), '.danger'),
  ];
  const switches = () => state !== 'stopping' &&
    [button(`${hold} run`, () => act(hold.toLowerCase()), '', { 'data-key': 'hold' }), button('Cancel run', () => act('cancel'), '.danger')];
  return [
    h('div.row.crumbs', h('a', { href: '#/runs', 'data-key': 'runs' }, 'Runs'), h('span.muted', '/'), h('span.mono', id), h('span', { role: 'status' }, badge(state))),
    h('div.row', h('a.button', { href: address('/audit', { run_id: id }), 'data-key': 'audit' }, 'Audit trail'),
      session.may('run') && (ended ? afterwards() : switches())),
  ];
}

function aboutOf([task, by, created, profile, repository, metadata = {}]) {
  const facts = joined(`by ${by}`, profile && `profile ${profile}`, repository?.name,
    repository?.base_commit && `at ${repository.base_commit.slice(0, 10)}`, ...Object.entries(metadata).map((entry) => entry.join('=')));
  const title = shorten(task.trim().split('\n', 1)[0], MAX_TITLE);
  return [
    h('h1.text', title || 'A run with no task'),
    h('p.muted.fine.text', 'Started ', time(created), ' ', facts),
    title !== task.trim() && disclosure('The whole task', () => longText('div', task, 20_000)),
  ];
}

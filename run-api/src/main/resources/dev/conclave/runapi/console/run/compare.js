// The candidates of a run on a repository: how each stands, whose tests it passes, and two patches side by side.
import { viewer } from '../kit/dialog.js';
import { fill, h, slot } from '../kit/dom.js';
import { count } from '../kit/format.js';
import { badge, button, copyButton, note, table } from '../kit/widgets.js';
import { artifactText, download } from '../server/api.js';
import { session } from '../server/session.js';
import { patchView } from './diff.js';
import { testGrid } from './test-grid.js';

const OUTPUT_LINES = 2000;

const artifactOf = (agent, wanted) => agent?.artifacts?.find(({ name, bytes }) => name === wanted && bytes > 0);

/** Best first. A candidate has a standing, a patch, or both. */
function candidatesOf(run) {
  const standings = run.result?.standings ?? [];
  const rank = ({ standing }) => (standing ? standings.indexOf(standing) : standings.length);
  return run.agents.map((agent) => {
    const standing = standings.find((one) => one.agent === agent.name);
    const check = run.synthesis_agents.find(({ name }) => name === standing?.check);
    return {
      name: agent.name,
      standing,
      patch: artifactOf(agent, 'changes.patch'),
      lines: agent.lines_added != null && [agent.lines_added, agent.lines_removed ?? 0],
      findings: artifactOf(check, 'findings.json'),
      failure: check?.failure?.message,
    };
  }).filter(({ standing, patch }) => standing || patch).toSorted((a, b) => rank(a) - rank(b));
}

/** `followUp` begins a follow-up from the agent of that name. */
export function comparison(id, activity, followUp, signal) {
  function showCheck({ name, standing, failure }) {
    const { lines } = activity.of(standing.check);
    const text = lines.slice(-OUTPUT_LINES).map((line) => line.text.trimEnd()).join('\n') || failure || 'It printed nothing.';
    viewer(`The check of ${name}`, [lines.length > OUTPUT_LINES && h('p.muted', `Its last ${count(OUTPUT_LINES)} lines.`),
      h('pre.code.text.output', { tabindex: 0 }, text)], signal);
  }

  function actionsOf(candidate, ended) {
    const { name, patch, standing } = candidate;
    const about = (label) => ({ 'aria-label': `${label}: ${name}`, 'data-key': `${label} ${name}` });
    const control = (label, action) => button(label, action, '.small', about(label));
    const command = `conclave apply ${id} ${name}`;
    return h('div.row',
      standing?.check && control('Check output', () => showCheck(candidate)),
      patch && [
        control('Download patch', () => download(`artifacts/${patch.sha256}`, `${id}-${name}.patch`)),
        copyButton('Copy apply', command, { ...about('Copy apply'), title: command }),
        ended && session.may('run') && control('Follow up', () => followUp(name)),
      ]);
  }

  const standings = slot('div.card.flush.standings', ({ candidates, ended }) => table({
    Agent: ({ name, lines }) => [h('strong', name), lines && h('div.fine', h('span.plus', `+${count(lines[0])}`), ' ', h('span.minus', `−${count(lines[1])}`))],
    ...(candidates.some(({ standing }) => standing) && {
      Outcome: ({ standing }) => standing && badge(standing.outcome),
      Why: ({ standing }) => standing?.reason,
    }),
    Actions: (candidate) => actionsOf(candidate, ended),
  }, candidates));

  const grid = slot('div', (checked) => {
    const holder = h('div');
    Promise.all(checked.map(async (one) => ({ ...one, found: JSON.parse(await artifactText(one.findings.sha256, signal)) }))).then(
      (found) => fill(holder, testGrid(found, showCheck)),
      (fault) => fill(holder, note('warn', `The results of the tests cannot be shown. ${fault.message}`)));
    return checked.length > 0 && holder;
  });

  const patches = slot('div.columns', (changed) => changed.slice(0, 2).map((_, side) => pane(changed, side, signal)));
  const element = h('section.stack.group', { hidden: true }, h('h2', 'Candidates'), standings.element, grid.element, patches.element);
  return {
    element,
    show(run) {
      const candidates = candidatesOf(run);
      element.hidden = candidates.length === 0;
      standings.set({ candidates, ended: Boolean(run.finished_at) });
      grid.set(candidates.filter(({ findings, patch }) => findings && patch));
      patches.set(candidates.filter(({ patch }) => patch).map(({ name, patch, standing }) => ({ name, patch, outcome: standing?.outcome })));
    },
  };
}

function pane(changed, side, signal) {
  const mark = h('span');
  const body = h('div');
  const picker = h('select', { 'aria-label': side === 0 ? 'First patch' : 'Second patch', onchange: () => show() },
    changed.map(({ name }, index) => h('option', { selected: index === side }, name)));
  function show() {
    const { patch, outcome } = changed[picker.selectedIndex];
    fill(mark, outcome && badge(outcome));
    fill(body, patchView(patch, signal));
  }
  show();
  return h('div.card.flush.patch', h('header.row', picker, mark), body);
}

import { h, slot } from '../kit/dom.js';
import { count, duration, joined, textOf, usd, words } from '../kit/format.js';
import { markdown } from '../kit/markdown.js';
import { artifact, badge, button, copyButton, disclosure, longText, stateOf } from '../kit/widgets.js';
import { session } from '../server/session.js';
import { transcript } from './transcript.js';

const SILENCE = {
  queued: 'Waiting for its turn.',
  running: 'Nothing said yet.',
  skipped: 'It was not needed, or no agent before it succeeded.',
};

/** One agent's column. `act` posts a switch, given its path below the run. */
export function agentCard(name, lines, act) {
  const head = slot('div.heading', (state) => heading(name, state, act));
  const facts = slot('p.muted.fine', (text) => text);
  const messages = transcript(name, lines);
  const outcome = slot('footer.stack', outcomeOf);
  return {
    element: h('article.card.flush.agent', { 'aria-label': name }, h('header', head.element, facts.element), messages.element, outcome.element),
    showAgent(agent, run) {
      const { status, failure, answer, output, reasoning, evidence, confidence, artifacts, pull_requests: pulls } = agent;
      const standing = run.result?.standings?.find((one) => one.agent === name)?.outcome;
      const state = status === 'succeeded' ? standing ?? status : stateOf(agent);
      head.set({ state, runPaused: run.status === 'paused', winner: run.result?.winner === name });
      facts.set(factsOf(agent));
      outcome.set({ name, prefix: `${run.id}-${name}-`, failure, answer, output, reasoning, evidence, confidence, artifacts, pulls });
    },
    showMessages: (agent, search) => messages.update(search, SILENCE[agent.status] ?? 'No other messages.', agent.answer),
  };
}

function heading(name, { state, runPaused, winner }, act) {
  const live = ['queued', 'running', 'paused'].includes(state);
  const control = (label, classes, key) => button(label, () => act(`agents/${name}/${label.toLowerCase()}`), classes,
    { 'aria-label': `${label} ${name}`, 'data-key': key });
  return [
    h('div.row', h('h3', name), state !== 'won' && badge(state), winner && badge('winner', '★ winner')),
    live && session.may('run') && h('div.row', !runPaused && control(state === 'paused' ? 'Resume' : 'Pause', '.small', 'hold'), control('Revoke', '.small.danger', 'revoke')),
  ];
}

function factsOf(agent) {
  const tokens = Object.values(agent.tokens ?? {}).reduce((sum, some) => sum + some, 0);
  return joined(agent.role !== agent.name && agent.role, agent.model, agent.tier && `tier ${agent.tier}`, agent.backend ?? agent.environment, agent.attempt > 1 && `attempt ${agent.attempt}`,
    tokens > 0 && `${count(tokens)}\u00a0tokens`, agent.cost_usd > 0 && usd(agent.cost_usd),
    agent.duration_ms != null && duration(agent.duration_ms).replaceAll(' ', '\u00a0'));
}

function outcomeOf({ name, prefix, failure, answer, output, reasoning, evidence, confidence, artifacts = [], pulls = [] }) {
  const more = (label, value) => value != null && value.length !== 0 && disclosure(label, () => longText('div', textOf(value)));
  return [
    failure && h('div.failure', h('span.label', words(failure.kind)), longText('div', failure.message, 300)),
    answer && h('div',
      h('div.heading', h('span.label', joined('Answer', confidence != null && `${confidence} % sure`)),
        copyButton('Copy', answer, { 'aria-label': `Copy the answer of ${name}` })),
      h('div.said', { tabindex: 0 }, markdown(answer))),
    more('Output', output), reasoning && disclosure('Reasoning', () => markdown(reasoning)), more('Evidence', evidence),
    pulls.map((url) => (/^https?:\/\//.test(url) ? h('a', { href: url, target: '_blank', rel: 'noreferrer' }, url) : h('p', url))),
    artifacts.length > 0 && h('div.row', artifacts.map((one) => artifact(one, prefix))),
  ];
}

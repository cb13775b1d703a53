import { bytes, duration, joined, textOf, usd, words } from './format.js';

/** An event in one line, and the gateway's decision if it has one. A type that is not known here gets its plain fields. */
export function describe(event) {
  const [name, detail] = Object.entries(event).find(([, value]) => value?.constructor === Object) ?? [];
  const text = (Object.hasOwn(LINES, name) ? LINES[name] : plainFields)(detail ?? {}, event);
  return { text, decision: detail?.decision };
}

const OWN_WORDS = /^(started|by|on|the|profile|is|spent|asks|for|more|none)$/i;
const FIGURES = /<?\$[\d.,]+|\b[\d.]+ (ms|s|min|h|B|KiB|MiB)\b( in\b)?/g;

/** What to look for in the stored events, given text that may be copied from their lines, which add words and figures. */
export function storedWords(text) {
  const stored = text.replace(FIGURES, ' ').split(/[\s·:→…]+/).filter((word) => word && !OWN_WORDS.test(word));
  return stored.join(' ') || text.replaceAll('$', '');
}

const took = ({ duration_ms: ms }) => ms != null && duration(ms);

const plainFields = (detail) => joined(...Object.entries(detail)
  .filter(([key, value]) => typeof value === 'string' && key !== 'decision' && key !== 'request_id')
  .map(([, value]) => value));

const LINES = {
  message: ({ kind, content, tool }) =>
    `${tool ? `${tool.name} ` : ''}${words(kind)}: ${(kind === 'tool_call' && tool?.input_summary) || content}`,
  egress: (egress, { type }) => {
    const target = `${egress.host}:${egress.port}`;
    const size = type === 'egress.closed' && `${bytes(egress.bytes_in)} in`;
    return joined(!egress.reason.startsWith(target) && target, egress.reason, size, took(egress));
  },
  model: (model) => joined(model.name, model.reason, model.cost_usd != null && usd(model.cost_usd), took(model)),
  tool: (tool) => joined(`${tool.name} ${tool.target}`, tool.reason, took(tool)),
  sandbox: ({ backend, total_ms: ms, total_cost_usd: cost, budget_spent: spent }) =>
    joined(`${duration(ms)} on ${backend}`, usd(cost), spent && 'the budget is spent'),
  control: ({ action, actor, profile, subject, text, call, changes = {} }) => joined(`${words(action)} by ${actor}`, profile, subject, textOf(text),
    call?.ending ? words(call.ending) : call?.command?.join(' '),
    ...Object.entries(changes).map(([field, { from, to }]) => `${field}: ${from ?? 'none'} → ${to ?? 'none'}`)),
  notice: ({ text }) => text,
  run_accepted: ({ started_by: by, profile }) => `Started by ${by} on the profile ${profile}`,
  run_rejected: ({ reason }) => textOf(reason),
  run_finished: ({ status, cost_usd: cost }) => joined(status, usd(cost)),
  agent_started: ({ driver, model, backend, image }) => joined(driver, model, backend, image),
  agent_finished: ({ status, failure, answer }) => joined(status, failure?.message ?? textOf(answer)),
  synthesis_requested: ({ strategy, round }) => joined(strategy, `round ${round}`),
  synthesis_completed: ({ result, round }) => (result ? textOf(result.summary) : `Round ${round} asks for more agents`),
};

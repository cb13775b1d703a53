// From the values of the form to a run file, and between run files.

export const shellCommand = (text) => (text ? ['sh', '-c', text] : undefined);

/** The mapping without its empty values, or nothing if none is left. */
function filled(mapping) {
  const entries = Object.entries(mapping).filter(([, value]) => value && value.length !== 0);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Numbers go as they were typed: the server reads them exactly, and says what is wrong with one. */
export function runFileFrom(values, agents, attachments) {
  const size = agents.reduce((sum, { replicas }) => sum + Number(replicas || 1), 0);
  const labels = values.metadata.split('\n').map((line) => /^([^=:]+)[=:](.*)$/.exec(line)).filter(Boolean);
  return {
    task: values.task,
    ...filled({
      workflow: values.workflow,
      profile: values.profile,
      repository: filled({ name: values.repository, ref: values.ref, directory: values.directory }),
      setup: shellCommand(values.setup),
      attachments,
      metadata: labels.length > 0 && Object.fromEntries(labels.map(([, key, value]) => [key.trim(), value.trim()])),
      max_cost_usd: values.max_cost_usd,
      timeout_seconds: values.timeout_seconds,
      max_concurrent: Number.isInteger(size) && size >= 1 && size <= 200 && !values.workflow && size,
      network: filled({ allow: values.allow.split(/[\s,]+/).filter(Boolean), ask: Boolean(values.ask) }),
      agents: agents.map((agent, index) =>
        filled({ name: agents.length === 1 ? 'agent' : nameOf(agent, index), ...agent, command: shellCommand(agent.command) })),
      synthesis: filled({ strategy: values.strategy, check: shellCommand(values.check), report: values.report, stop_early: Boolean(values.stop_early) }),
    }),
  };
}

function nameOf({ model, driver }, index) {
  const kind = (model || driver).split('/').pop().replace(/[^\w-]+/g, '-').slice(0, 40);
  return `${String.fromCharCode(97 + (index % 26)).repeat(1 + index / 26)}-${kind}`;
}

/** Block style for the mappings, and JSON, which is YAML too, for the rest. */
export function yamlOf(mapping, indent = '') {
  const scalar = (value) => (/^\w[\w./-]*$/.test(value) && !/^null$/i.test(value) ? value : JSON.stringify(value));
  return Object.entries(mapping).map(([key, value]) => {
    const start = `${indent}${scalar(key)}:`;
    if (!Array.isArray(value)) return typeof value === 'object' ? `${start}\n${yamlOf(value, `${indent}  `)}` : `${start} ${scalar(value)}\n`;
    if (typeof value[0] !== 'object') return `${start} [${value.map(scalar).join(', ')}]\n`;
    return `${start}\n${value.map((item) => `${indent}  - ${yamlOf(item, `${indent}    `).trimStart()}`).join('')}`;
  }).join('');
}

/** With its id, a file would only give the run that it has started already. */
export function withoutId(text) {
  try {
    const { id, ...rest } = JSON.parse(text);
    return id === undefined ? text : JSON.stringify(rest, null, 2);
  } catch {
    return text.replace(/^(["']?)id\1[ \t]*:.*(\r?\n|$)/m, '').replace(/^(\s*\{\s*)id\s*:[^,}]*,\s*/, '$1');
  }
}

import { describe } from '../kit/events.js';
import { textOf } from '../kit/format.js';

const MAX_MARKS = 40;
const MAX_NOTES = 20;
const PROSE = ['text', 'thinking', 'result'];

/** What the events of a run add up to. It touches no element, so that taking an event costs next to nothing. */
export class Activity {
  events = 0;
  /** Switches and notices that concern the whole run. */
  notes = [];
  #agents = new Map();
  #pauses = [];

  /** `lines` is the agent's transcript, `spans` are its attempts, and `denials` the times when it was refused. */
  of(name) {
    if (!this.#agents.has(name)) this.#agents.set(name, { lines: [], spans: [], denials: [] });
    return this.#agents.get(name);
  }

  /** For how long the whole run has been paused, up to that time. */
  pausedMs(now) {
    return this.#pauses.reduce((sum, { from, to = now }) => sum + Math.max(0, to - from), 0);
  }

  take(event) {
    this.events += 1;
    if (!event.agent) {
      this.#takeSwitch(event);
      if (event.control || event.notice) this.notes = [...this.notes, { time: event.time, ...describe(event) }].slice(-MAX_NOTES);
      return;
    }
    const agent = this.of(event.agent);
    if (event.agent_started) {
      agent.spans.push({ attempt: event.attempt, from: Date.parse(event.time) });
      agent.writesProse = event.agent_started.driver !== 'command';
    }
    if (event.agent_finished) {
      const span = agent.spans.find(({ attempt }) => attempt === event.attempt);
      if (span) Object.assign(span, { to: Date.parse(event.time), status: event.agent_finished.status });
    }
    const line = lineOf(event);
    const repeated = line?.kind === 'result' && line.text === agent.lines.at(-1)?.text;
    if (line && !repeated) agent.lines.push(Object.assign(line, { prose: agent.writesProse && PROSE.includes(line.kind) }));
    if (line?.kind === 'denied' && agent.denials.length < MAX_MARKS) agent.denials.push(Date.parse(event.time));
  }

  #takeSwitch({ control, time }) {
    const open = this.#pauses.find(({ to }) => !to);
    if (control?.action === 'pause' && !open) this.#pauses.push({ from: Date.parse(time) });
    if (open && ['resume', 'cancel'].includes(control?.action)) open.to = Date.parse(time);
  }
}

/** Kinds that only the platform can cause are `observed`, and look different from anything that an agent can print. */
function lineOf(event) {
  const { message, time } = event;
  if (message) {
    const { kind, tool, artifacts } = message;
    const text = (kind === 'tool_call' && (textOf(tool?.command) || tool?.input_summary)) || message.content;
    return kind === 'usage' ? null : { kind, text, tool, artifacts, time };
  }
  if (event.agent_started) return event.attempt > 1 ? { kind: 'retry', text: `Attempt ${event.attempt}`, observed: true, time } : null;
  const { text, decision } = describe(event);
  if (decision === 'denied') return { kind: 'denied', text, observed: true, time };
  const shown = ['egress', 'git', 'github', 'control', 'notice'].includes(event.type);
  return shown ? { kind: event.type, text, observed: true, time } : null;
}

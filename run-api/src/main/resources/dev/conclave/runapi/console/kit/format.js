// Values as people read them.

export const count = (number) => number.toLocaleString('en-US');

export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;

export const words = (name) => name.replaceAll('_', ' ');

export const joined = (...parts) => parts.filter(Boolean).join(' · ');

export const shorten = (text, length) => (text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text);

export const percent = (share) => `${(share * 100).toFixed(1)} %`;

export function usd(amount) {
  if (amount > 0 && amount < 0.0001) return '<$0.0001';
  return amount.toLocaleString('en-US', { style: 'currency', currency: 'USD', maximumFractionDigits: amount < 0.1 ? 4 : 2 });
}

/** A run's cost is only a lower bound when a model had no price. */
export const cost = (run) => `${run.cost_complete === false ? '≥ ' : ''}${usd(run.cost_usd)}`;

export function duration(ms) {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < 10_000) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.floor(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  const rest = (amount, unit) => (amount > 0 ? ` ${amount} ${unit}` : '');
  return minutes < 60 ? `${minutes} min${rest(seconds % 60, 's')}` : `${Math.floor(minutes / 60)} h${rest(minutes % 60, 'min')}`;
}

export function bytes(size) {
  if (size < 1024) return `${size} B`;
  return size < 1024 ** 2 ? `${(size / 1024).toFixed(1)} KiB` : `${(size / 1024 ** 2).toFixed(1)} MiB`;
}

const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

export const moment = (time) => MOMENT.format(new Date(time));

/** A text, any JSON, or the stand-in for a large value. */
export function textOf(value) {
  if (typeof value === 'string') return value;
  return value?.sha256 && typeof value.preview === 'string' ? `${value.preview}…` : JSON.stringify(value, null, 2) ?? '';
}

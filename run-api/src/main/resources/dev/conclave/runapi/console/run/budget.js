import { get, runFileOf } from '../server/api.js';

/**
 * The budget of a run: the one in its file, else its profile's limit, else null. Undefined where that cannot be told
 * for sure, since the console has no YAML parser and a wrong figure is worse than none.
 */
export async function budgetOf(accepted, signal) {
  const file = await runFileOf(accepted, signal);
  if (file.includes('max_cost_usd')) return amount(statedIn(file));
  const limit = (await get('config', signal)).profiles?.[accepted.run_accepted.profile]?.limits?.max_cost_usd;
  return limit == null ? null : amount(limit);
}

function statedIn(file) {
  try {
    return JSON.parse(file).max_cost_usd;
  } catch {
    return /^max_cost_usd: +["']?([\d.]+)["']?\s*(?:#.*)?$/m.exec(file)?.[1];
  }
}

const amount = (value) => (/^\d*\.?\d+$/.test(value) ? Number(value) : undefined);

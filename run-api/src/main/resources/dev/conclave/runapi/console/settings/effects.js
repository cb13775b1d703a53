// What runs will really get, where that is not what a setting seems to say.
import { note } from '../kit/widgets.js';

const isUsable = (backend) => backend.is_active && backend.configured;

const whyNot = (backend) => (backend.is_active ? 'not ready' : 'switched off');

const listed = (profiles) => `${profiles.length === 1 ? 'the profile' : 'the profiles'} ${profiles.map(({ name }) => name).join(', ')}`;

export function backendEffects({ backends, profiles }) {
  const preferred = backends.find((backend) => backend.is_default);
  return backends.map((backend) => {
    const getting = profiles.filter((profile) => profile.backend === backend.alias);
    const diverted = backend === preferred ? [] : getting.filter((profile) => profile.follows_default);
    if (!isUsable(backend)) {
      return getting.length > 0 && note('bad', `Runs of ${listed(getting)} get ${backend.alias}, which is ${whyNot(backend)}, so they cannot start.`);
    }
    return diverted.length > 0 && note('warn', `The default, ${preferred.alias}, is ${whyNot(preferred)}. Runs of ${listed(diverted)} get ${backend.alias}.`);
  });
}

export function workflowEffect({ compute_backend: alias }, { backends, profiles }) {
  const backend = backends.find((one) => one.alias === alias);
  if (!backend) return undefined;
  const forbidding = profiles.filter((profile) => !profile.may_name.includes(alias));
  if (!backend.is_active) return 'Its runs are refused, since this is switched off.';
  if (forbidding.length > 0) return `Refused under ${listed(forbidding)}, where this is not allowed.`;
  return backend.configured ? undefined : 'Its runs cannot start until this is ready.';
}

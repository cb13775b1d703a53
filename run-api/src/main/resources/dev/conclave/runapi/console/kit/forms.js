// Fields that show the server's complaints beside themselves.
import { fill, h } from './dom.js';
import { note } from './widgets.js';

/** `options` makes it a choice, `rows` a text area; the rest are the control's attributes. */
export function field(name, label, { hint, options, value = '', ...attributes } = {}) {
  const common = { id: name, 'aria-describedby': `${name}-error ${name}-hint`, ...attributes };
  const control = options
    ? h('select', common, Object.entries(options).map(([key, text]) => h('option', { value: key }, text)))
    : h(attributes.rows ? 'textarea' : 'input', { autocomplete: 'off', spellcheck: 'false', ...common });
  if (value) control.value = value;
  const error = h('div.error', { id: `${name}-error` });
  return {
    control,
    element: h('div.field', h('label', { for: name }, label), control, error, h('div.hint', { id: `${name}-hint` }, hint)),
    get value() {
      return control.value.trim();
    },
    complain(messages) {
      control.ariaInvalid = messages.length > 0 ? 'true' : null;
      fill(error, messages.map((message) => h('p', message)));
    },
  };
}

export function form(selector, submit, ...content) {
  const element = h(`form${selector}`, { novalidate: true }, content);
  element.addEventListener('submit', async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = 'true';
    try {
      await submit();
    } finally {
      element.ariaBusy = null;
    }
  });
  return element;
}

/** Puts each of the fault's errors beside the field that `fieldOf` gives for its path, and the rest into `general`. */
export function showFault(fault, fields, fieldOf, general) {
  const errors = fault?.errors ?? [];
  for (const one of fields) one.complain(errors.filter((error) => fieldOf(error.field) === one).map((error) => error.message));
  const homeless = errors.filter((error) => !fieldOf(error.field)).map((error) => `${error.field}: ${error.message}`);
  fill(general, (fault && errors.length === 0 ? [fault.message] : homeless).map((message) => note('bad', message)));
  fields.find((one) => one.control.ariaInvalid)?.control.focus();
}

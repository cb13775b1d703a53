// A file is uploaded as soon as it is chosen, so the draft needs to hold only its name and hash.
import { fill, h } from '../kit/dom.js';
import { field } from '../kit/forms.js';
import { button } from '../kit/widgets.js';
import { post } from '../server/api.js';

export function attachments(kept) {
  const list = h('div.row');
  let files = kept.read().attachments ?? [];
  let uploads = Promise.resolve();
  const picker = field('attachments', 'Attachments', {
    type: 'file',
    multiple: true,
    onchange() {
      const chosen = [...picker.control.files];
      picker.control.value = '';
      picker.complain([]);
      uploads = uploads.then(() => upload(chosen));
    },
  });

  async function upload(chosen) {
    const faults = [];
    for (const file of chosen) {
      await post('uploads?kind=file', file).then(
        ({ sha256 }) => change([...files.filter(({ name }) => name !== file.name), { name: file.name, sha256 }]),
        (fault) => faults.push(`${file.name} was not attached. ${fault.message}`));
    }
    picker.complain(faults);
    return faults.length === 0;
  }

  function change(next) {
    files = next;
    kept.keep({ attachments: files });
    show();
  }

  const show = () => fill(list, files.map((file) =>
    button(`${file.name} ✕`, () => change(files.filter((other) => other !== file)), '.small', { 'aria-label': `Remove ${file.name}` })));
  show();
  return {
    field: picker,
    element: h('div.stack.tight', picker.element, list),
    values: () => files,
    /** Rejects once if an upload has failed, so that no run starts without a file that its user counts on. */
    async uploaded() {
      const whole = await uploads;
      uploads = Promise.resolve();
      if (whole === false) throw new Error('An attachment could not be uploaded. Choose it again, or press Start run to go without it.');
    },
  };
}

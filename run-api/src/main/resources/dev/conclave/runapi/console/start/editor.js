// CodeMirror, which is loaded when it is first needed.
import { h } from '../kit/dom.js';

/** `onEdit` hears only of what the user changes. */
export async function codeEditor(holder, label, onEdit) {
  await import('../lib/codemirror.js');
  await import('../lib/codemirror-yaml.js');
  const editor = window.CodeMirror(holder, {
    mode: 'yaml',
    theme: 'conclave',
    lineNumbers: true,
    lineWrapping: true,
    screenReaderLabel: label,
    // The page scrolls, not the editor, and Tab moves on as it does everywhere else.
    viewportMargin: Infinity,
    extraKeys: { Tab: false, 'Shift-Tab': false },
  });
  let marks = [];
  editor.on('change', (_, { origin }) => origin !== 'setValue' && onEdit(editor.getValue()));
  const indexOf = (line) => Math.min(line, editor.lineCount()) - 1;
  return {
    text: () => editor.getValue(),
    show(text) {
      editor.setValue(text);
      editor.refresh();
    },
    /** Puts each fault's text below its line. */
    mark(faults) {
      marks.forEach((mark) => mark.clear());
      marks = faults.map(({ line, text }) => editor.addLineWidget(indexOf(line), h('div.fault', text)));
    },
    goTo(line) {
      editor.focus();
      editor.setSelection({ line: indexOf(line), ch: 0 }, { line: indexOf(line) });
      scrollTo(0, editor.charCoords({ line: indexOf(line), ch: 0 }, 'page').top - innerHeight / 2);
    },
  };
}

// The script of a small CodeMirror editor for Python. Its colours are in _static/exercises.css.
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import {
  bracketMatching,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

// CodeMirror's own two seconds, between Esc and Tab, are too few for some hands.
const TIME_TO_LEAVE_MS = 60_000;

function makeEditor({ code, selection, attributes, onEdit, onRun }) {
  const run = () => {
    onRun();
    return true;
  };
  const view = new EditorView({
    doc: code,
    selection,
    extensions: [
      pythonLanguage,
      syntaxHighlighting(classHighlighter),
      indentUnit.of("    "),
      indentOnInput(),
      bracketMatching(),
      history(),
      lineNumbers(),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ ...attributes, tabindex: "0" }),
      keymap.of([
        { key: "Shift-Enter", run },
        { key: "Mod-Enter", run },
        { key: "Escape", run: letTabLeave },
        indentWithTab,
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      EditorView.updateListener.of(({ transactions }) => {
        if (transactions.some((step) => step.docChanged && !step.isUserEvent("page"))) onEdit();
      }),
    ],
  });
  // Sphinx takes "/" and the arrows for its shortcuts anywhere but in a form's fields.
  view.dom.addEventListener("keydown", (event) => event.stopPropagation());
  return {
    element: view.dom,
    read: () => view.state.doc.toString(),
    write(insert) {
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert }, userEvent: "page" });
    },
    focus: () => view.focus(),
  };
}

function letTabLeave(view) {
  view.setTabFocusMode(TIME_TO_LEAVE_MS);
  return true;
}

document.currentScript.makeEditor = makeEditor;

// @ts-check
/** The lab's npm dependencies behind a small interface. `installer.py` bundles this file as `editor.mjs`. */
import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentLess, indentMore } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import DOMPurify from "dompurify";

/** @import { StateEffectType } from "@codemirror/state" */

/** @type {StateEffectType<number | null>} The offset of the line to mark. */
const setErrorOffset = StateEffect.define();
const errorDecoration = Decoration.line({ class: "fm-lab-error-line" });
const errorLineField = StateField.define({
  create: () => Decoration.none,
  update(decorations, { effects, docChanged }) {
    const effect = effects.find((candidate) => candidate.is(setErrorOffset));
    if (!effect) return docChanged ? Decoration.none : decorations;
    return effect.value === null ? Decoration.none : Decoration.set(errorDecoration.range(effect.value));
  },
  provide: (field) => EditorView.decorations.from(field),
});

/**
 * The student's code shares the worker with the autograder, so a report is not trusted.
 * @param {string} html
 */
export function sanitizeHtml(html) {
  return DOMPurify.sanitize(html);
}

export class CodeEditor {
  #view;

  /**
   * @param {Element} parent
   * @param {{ source: string, label: string, onChange: (source: string) => void, onRun: () => void }} options
   */
  constructor(parent, { source, label, onChange, onRun }) {
    const runCode = () => (onRun(), true);
    const keys = [
      ...["Mod-Enter", "Ctrl-Enter"].map((key) => ({ key, run: runCode })),
      { key: "Tab", run: indentMore, shift: indentLess },
    ];
    const extensions = [
      lineNumbers(),
      history(),
      python(),
      indentUnit.of("    "),
      EditorState.tabSize.of(4),
      indentOnInput(),
      bracketMatching(),
      closeBrackets(),
      syntaxHighlighting(classHighlighter),
      errorLineField,
      keymap.of([...keys, ...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap]),
      EditorView.contentAttributes.of({ "aria-label": label }),
      EditorView.updateListener.of((update) => update.docChanged && onChange(update.state.doc.toString())),
    ];
    this.#view = new EditorView({ parent, doc: source, extensions });
  }

  /**
   * Replace the text. The user can undo it.
   * @param {string} source
   */
  setSource(source) {
    const { doc } = this.#view.state;
    if (source !== doc.toString()) this.#view.dispatch({ changes: { from: 0, to: doc.length, insert: source } });
  }

  /** @param {number | null} lineNumber */
  markErrorLine(lineNumber) {
    const { doc } = this.#view.state;
    const offset = lineNumber && lineNumber <= doc.lines ? doc.line(lineNumber).from : null;
    const scrolling = offset === null ? [] : [EditorView.scrollIntoView(offset)];
    this.#view.dispatch({ effects: [setErrorOffset.of(offset), ...scrolling] });
  }

  destroy() {
    this.#view.destroy();
  }
}

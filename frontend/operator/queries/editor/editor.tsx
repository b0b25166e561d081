import { acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { setDiagnostics, type Diagnostic } from "@codemirror/lint";
import type { Text } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder, tooltips } from "@codemirror/view";
import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Fault } from "../query-text.ts";
import { cqlLanguage, type Vocabulary } from "./language.ts";

export interface EditorHandle {
  /** Puts a word at the cursor. */
  insert(word: string): void;
  goToFault(): void;
}

interface Props {
  text: string;
  vocabulary: Vocabulary;
  fault?: Fault;
  handle: RefObject<EditorHandle | null>;
  onChange: (text: string) => void;
  onRun: (text: string) => void;
}

const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "var(--editor-font-size, 0.93rem)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.6" },
  ".cm-content": { padding: "var(--space-2) 0", caretColor: "var(--text) !important", outline: "none" },
  ".cm-content, .cm-gutter": { minHeight: "var(--editor-height, 100%)" },
  ".cm-gutters": { border: "0 !important", background: "none", color: "var(--muted)", paddingLeft: "var(--space-2)" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-tooltip": {
    border: "1px solid var(--line)",
    borderRadius: "var(--radius)",
    background: "var(--surface)",
    boxShadow: "var(--shadow)",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--mono)", padding: "var(--space-1)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "0.2rem var(--space-2)", borderRadius: "0.3rem" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--accent)", color: "var(--on-accent)" },
  ".cm-completionDetail": { float: "right", marginLeft: "2em", fontFamily: "var(--font)", fontStyle: "normal" },
  ".cm-completionInfo": { fontSize: "var(--small)" },
  ".cm-lintRange-error": { backgroundImage: "none", textDecoration: "underline wavy var(--danger)" },
});

/** The editor hears of a new selection only in a later task, and text may come before that. */
function catchUpWithSelection(view: EditorView): void {
  const selection = (view.root as Partial<Pick<Document, "getSelection">>).getSelection?.();
  const { anchorNode, anchorOffset = 0, focusNode, focusOffset = 0 } = selection ?? {};
  if (!anchorNode || !focusNode || ![anchorNode, focusNode].every((node) => view.contentDOM.contains(node))) return;
  if (anchorNode === focusNode && anchorOffset === focusOffset) return;
  view.dispatch({
    selection: { anchor: view.posAtDOM(anchorNode, anchorOffset), head: view.posAtDOM(focusNode, focusOffset) },
  });
}

/** Left to type over a selection itself, Chromium keeps its colour in a `style` attribute, which the policy refuses. */
const typingOver = EditorView.domEventHandlers({
  beforeinput({ inputType, data: text }, view) {
    if (inputType !== "insertText" || text === null) return false;
    catchUpWithSelection(view);
    const { from, to } = view.state.selection.main;
    if (from === to) return false;
    const typed = () =>
      view.state.update(view.state.replaceSelection(text), { userEvent: "input.type", scrollIntoView: true });
    const handlers = view.state.facet(EditorView.inputHandler);
    if (!handlers.some((handle) => handle(view, from, to, text, typed))) view.dispatch(typed());
    return true;
  },
});

/** A fault has only a beginning, so the word there is marked, or the last one if the text ends too soon. */
function diagnose(doc: Text, { line, column = 1, message, suggestion }: Fault): Diagnostic[] {
  if (line === undefined) return [];
  const within = doc.line(Math.max(1, Math.min(line, doc.lines)));
  const at = Math.min(within.from + column - 1, within.to);
  const word = /^([\p{L}\p{N}_]+|'[^']*'?|"[^"]*"?|.)/u.exec(doc.sliceString(at, within.to))?.[0];
  const before = /\S*\s*$/.exec(doc.sliceString(Math.max(0, at - 100), at))![0];
  const [from, to] = word ? [at, at + word.length] : [at - before.length, at];
  return [{ from, to, severity: "error", message: suggestion ? `${message}\n${suggestion}` : message }];
}

/** Tab takes a completion if one is offered, and otherwise leaves the editor, as it does any field. */
export function Editor(props: Props) {
  const { text, fault, handle } = props;
  const element = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView | undefined>(undefined);
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    const run = ({ state }: EditorView) => {
      latest.current.onRun(state.doc.toString());
      return true;
    };
    const view = (editor.current = new EditorView({
      // In a document its styles would be a <style> element, which the content security policy refuses.
      parent: element.current!.attachShadow({ mode: "open" }),
      doc: text,
      extensions: [
        keymap.of([
          { key: "Ctrl-Enter", run },
          { key: "Meta-Enter", run },
          { key: "Tab", run: acceptCompletion },
          ...closeBracketsKeymap,
          ...defaultKeymap,
          ...historyKeymap,
        ]),
        [history(), lineNumbers(), bracketMatching(), closeBrackets(), EditorView.lineWrapping, theme, typingOver],
        [
          cqlLanguage(() => latest.current.vocabulary),
          autocompletion({ icons: false }),
          tooltips({ position: "fixed" }),
        ],
        placeholder("Write a query in CQL, or paste a plan in JSON"),
        EditorView.contentAttributes.of({ "aria-label": "Query text", tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, state, transactions }) => {
          if (docChanged && !transactions[0].isUserEvent("shown")) latest.current.onChange(state.doc.toString());
        }),
      ],
    }));
    handle.current = {
      insert(word) {
        const { from } = view.state.selection.main;
        const space = /[^\s(.]/.test(view.state.sliceDoc(Math.max(0, from - 1), from)) ? " " : "";
        view.dispatch(view.state.replaceSelection(space + word), { scrollIntoView: true });
        view.focus();
      },
      goToFault() {
        const [marked] = latest.current.fault ? diagnose(view.state.doc, latest.current.fault) : [];
        if (marked) view.dispatch({ selection: { anchor: marked.from, head: marked.to }, scrollIntoView: true });
        view.focus();
      },
    };
    return () => view.destroy();
  }, []);

  // At once, since a key pressed before a later effect would be undone by it.
  useLayoutEffect(() => {
    const view = editor.current!;
    if (view.state.doc.eq(view.state.toText(text))) return;
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text }, userEvent: "shown" });
  }, [text]);

  useEffect(() => {
    const view = editor.current!;
    view.dispatch(setDiagnostics(view.state, fault ? diagnose(view.state.doc, fault) : []));
  }, [fault]);

  return <div ref={element} class="query-editor" />;
}

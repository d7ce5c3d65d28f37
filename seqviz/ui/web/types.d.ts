import type { View } from "../../draw/player/types.js";
import type { Address } from "./address.js";
import type { AnswerForm } from "./answer.js";

/** What Streamlit hands to a component. */
export interface Given<Data> {
  data: Data;
  parentElement: HTMLElement | ShadowRoot;
  setStateValue(name: string, value: unknown): void;
}

/** Settings by name, each as a link writes it. Null is a setting's default. */
export type Written = Record<string, string | null>;

/** A row of the picture on the page `path`, as it should be. Only the server can write it out. */
export interface RowEdit {
  version: string;
  row: number;
  tokens: string[];
  path: string;
}

export interface Edit {
  number: number;
  changes: Written;
  row?: RowEdit;
}

/** One entry of the history: the settings that the server last gave, and the edits since. */
export interface Entry {
  path: string;
  settings: Written;
  edits: Edit[];
}

/** An entry, with what its URL says. */
export interface Place {
  entry: Entry;
  query: string;
  view: View;
}

export interface ServerRequest {
  number: number;
  restoring: { number: number; settings: Written } | null;
  edits: Edit[];
  told: Record<string, unknown>;
}

export interface Reply {
  session: string;
  answered: number;
  revision: number;
  path: string;
  settings: Written;
  query: string;
  mostBytes: number;
}

/** What ui/widgets.py sends for every control. */
export interface Bound {
  name: string;
  /** As HTML. */
  label: string;
  isLabelled: boolean;
  /** The setting when the page was drawn, and what the control shows for that. */
  value: string | null;
  shown: string | null;
}

// Each component is a script of its own, so they meet here.
declare global {
  interface Window {
    seqvizAddress?: Address;
    seqvizAnswer?: AnswerForm;
    seqvizTakenBack?: string;
  }
}

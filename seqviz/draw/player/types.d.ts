// What Python sends (`Scene.payload`), and what a page offers the player.

export type Pair = [number, number];
export type Screen = "phone" | "desk" | "projector";
export type Changes = Record<string, string | number | boolean | null>;

export interface Step {
  name: string;
  stage: string;
  caption: string;
  question: string | null;
  line: number | null;
  layout: Record<Screen, number>;
  detail: string;
  positions: string[];
  twin: string;
  opens: string;
  choices: [name: string, to: string][];
  link: [name: string, path: string] | null;
  isPassing: boolean;
  guesses: [guess: string, reply: string][];
}

export interface Layout {
  size: Pair;
  places: (Pair | null)[];
}

export interface Inset {
  title: string;
  names: string[];
  values: Record<string, string[]>;
  wide: { svg: string; size: Pair };
  narrow: { svg: string; size: Pair };
  beats: [name: string, caption: string][];
  buttons: [name: string, changes: Changes][];
}

export interface Scene {
  language: string;
  title: string;
  svg: string;
  layouts: Layout[];
  steps: Step[];
  switches: [position: string, name: string][][];
  notes: string;
  insets: Inset[];
  isStory: boolean;
  isQuiz: boolean;
  opensOn: number;
  code: string[];
  details: Record<string, string>;
  detailLines: number;
  words: Record<string, string>;
}

/** The space for the picture, in pixels. It may grow to `spare` before it shrinks. */
export interface Room {
  screen: Screen;
  width: number;
  height: number;
  spare?: number;
}

/** The step and the view, as an address keeps them. */
export interface View {
  step?: string | null;
  projector?: boolean;
  hide?: boolean;
}

export interface Page {
  /** It has no tools. */
  isFigure?: boolean;
  /** It takes the keys that are pressed outside any player. */
  ownsKeys?: boolean;
  start?: View;
  remember?(view: View): void;
  link?(view: View): string;
  /** Why there is no link. */
  noLink?: string | null;
  canDownload?(kind: "html" | "python"): boolean;
  download?(kind: "html" | "python", view: View): void;
  /** Changes settings, by name. */
  change?(changes: Changes): void;
  /** Opens another page. */
  open?(path: string): void;
  /** Leads a lecture on, past the last step or before the first. */
  runOn?(offset: number): void;
}

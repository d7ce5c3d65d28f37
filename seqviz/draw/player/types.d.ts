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
  detail: string;
  positions: string[];
  counterpart: string;
  opens: string;
  choices: [name: string, to: string][];
  link: [name: string, path: string] | null;
  isPassing: boolean;
  guesses: [guess: string, reply: string][];
}

export interface Layout {
  size: Pair;
  places: [block: number, x: number, y: number][];
}

export interface Picture {
  blocks: [panel: string, svg: string][];
  layouts: Layout[];
  /** The layout of each step. */
  steps: Partial<Record<Screen, number[]>>;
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
  patterns: string;
  pictures: { wide?: Picture; narrow?: Picture };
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

/** The space for the picture, in pixels. */
export interface Room {
  screen: Screen;
  width: number;
  height: number;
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
  /** Asks for the scene again, drawn for the other width of screen. */
  redraw?(isNarrow: boolean): void;
  /** Opens another page. */
  open?(path: string): void;
  /** Leads a lecture on, past the last step or before the first. */
  runOn?(offset: number): void;
}

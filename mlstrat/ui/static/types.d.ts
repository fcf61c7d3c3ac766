// Types for `npm run check`. The browser never loads this file.
// The shapes that the server sends are written after the Python that each names: change the two together.

import type { Deck } from "./deck.js";

/** A class's id, or null for an example that is excluded. */
export type Label = number | null;

/** mlstrat/media/fields.py */
export interface Field {
  name: string;
  kind: "picture" | "audio" | "text" | "value";
  value: string | null;
  owner: "example" | "run";
  wrong: boolean;
  confidence: number | null;
  is_cut: boolean;
}

/** mlstrat/media/clips.py */
export interface Waveform {
  peaks: number[];
  loudest: number;
  seconds: number;
  rate: number;
  channels: number;
  size: number;
}

/** mlstrat/media/rich_text.py: a text, or a tag with its children. */
export type TreeNode = string | [tag: string, children: TreeNode[]];

/** mlstrat/media/comparisons.py. Each kind has its own further parts. */
export interface Comparison {
  kind: "aligned" | "sets" | "miss";
  said: string;
  [part: string]: any;
}

/** mlstrat/api/review/passages.py */
export interface Passage {
  name: string;
  place: "input" | "output" | "reference" | "remark";
  raw: string;
  tree: TreeNode[];
  run: string | null;
  is_chat: boolean;
  remark: string;
}

/** ProposalCard in mlstrat/api/review/cards.py. One that was just made in this tab has only `who` and `new`. */
export interface Proposal {
  who: string;
  new: Label | string;
  seq?: number;
  new_name?: string | null;
  change?: Comparison | null;
  at?: string;
  source?: string;
  reason?: string;
}

/** mlstrat/api/review/cards.py */
export interface Card {
  id: string;
  label: string | null;
  label_id: Label;
  inputs: Field[];
  targets: Field[];
  shown: number;
  run: string | null;
  run_name: string | null;
  outputs: Field[];
  both: { run: string; name: string; verdict: Field[]; outputs: Field[]; comparison: Comparison | null }[];
  comparison: Comparison | null;
  prediction: string | null;
  output_id: Label;
  confidence: number | null;
  likely: number[];
  tags: string[];
  unknown: string[];
  split: string | null;
  note: string;
  other_notes: [who: string, text: string][];
  opinions: { who: string; category: string; yes: boolean }[];
  earlier: EarlierMistake | null;
  reviewed: boolean;
  details: Record<string, string>;
  unusual: Record<string, string>;
  proposals: Proposal[];
  corrected_to: string | null;
  corrected_from: string | null;
  exif_turn: string | null;
  turned_down: string[];
  reverts_to: string | null;
}

export interface EarlierMistake {
  reason: "mistake" | "input" | "picture found";
  run: string | null;
  label: string | null;
  prediction: string | null;
  tags: string[];
}

/** A card in a deck, with what the browser notes on it. */
export interface DeckCard extends Card {
  media?: HTMLElement;
  loading?: Promise<HTMLElement>;
  /** When it was last answered, by performance.now(). */
  answered?: number;
  /** The ticks of a review that is not saved yet. */
  draft?: { id: string; run: string | null; tags: string[]; fix?: { label: Label | string } };
  /** The answer to a check of its label. */
  answer?: { label: Label | string };
  /** What was decided about its corrections. */
  verdict?: string;
}

/** CategoryRow in mlstrat/api/review/queue.py */
export interface Category {
  id: string;
  name: string;
  description: string;
  about: string;
  count: number | null;
  behind: number;
}

/** mlstrat/api/review/queue.py, without the cards, which a deck keeps in its line. */
export interface Batch {
  done: number;
  total: number;
  goal: number;
  held_by_others: number;
  categories: Category[];
}

/** The reply of the route "queue" in mlstrat/ui/server/routes.py. */
export interface QueueReply extends Batch {
  cards: Card[];
  earlier: Card[];
}

/** The reply of the route "decisions". */
export interface DecisionsReply {
  refused: { position: number; reason: string }[];
  notices: string[];
}

/** The reply of the route "page". */
export interface Page {
  cards: Card[];
  total: number;
  is_queue: boolean;
  categories: { id: string; name: string; behind: number }[];
  headings: { start: number; size: number; name: string }[];
  shown: number;
  run: string;
  current: boolean;
}

/** mlstrat/api/review/pools.py */
export interface Source {
  pool: string;
  run: string | null;
  split: string | null;
  category: string | null;
  versus: string | null;
}

/** What a component that shows a project is mounted with. This and the three below are from mlstrat/ui/components.py. */
export interface ComponentData {
  module: string;
  modules: string[];
  api: string;
  who: string;
  version: number;
}

/** For the components that show examples. */
export interface ExampleData extends ComponentData {
  /** A version, which changes the address of every picture. */
  pictures: number;
  rules: {
    nameLength: number;
    noteLength: number;
    largestSelection: number;
    reservedNames: string[];
    mislabeled: string;
    cantTell: string;
    imageMissing: string;
    hasClips: boolean;
    aboutInput: string;
    aboutOutput: string;
  };
}

export interface TaggerData extends ExampleData {
  source: Source;
  classes: { id: number; name: string }[];
  /** For labels that are typed. */
  editor: { kind: "text" | "number" | "set"; choices: string[] } | null;
  /** "label" or "grade". */
  labelWord: string;
  noun: string;
  epoch: number;
  counted: boolean;
  ending: { title: string; text: string; link: string; href: string };
}

export interface GridData extends ExampleData {
  /** The grid reads these parts, and sends the whole filter back as it came. */
  filter: { near_duplicates: boolean; reviewed: boolean | null; search: string; by_notes: boolean; split: string };
  /** The least height of a row, or 0 for tiles. */
  rowHeight: number;
  tagPage: string;
  empty: string;
}

/** Each kind has its own further parts, which mlstrat/api/review/decisions.py checks. */
export interface Decision {
  kind: string;
  id?: string;
  [part: string]: unknown;
}

/** What the tagger gives to its panel. */
export interface PanelContext {
  root: HTMLElement;
  shell: HTMLElement;
  deck: Deck;
  data: TaggerData;
  /** The buttons that every panel ends with. */
  common: HTMLElement;
  start(source: Source): void;
  say(text: string): void;
  signal: AbortSignal;
}

/** The element that `h` makes of a spec such as "img.media". */
export type ElementOf<Spec> = Spec extends `${infer Tag}.${string}`
  ? ElementOf<Tag>
  : Spec extends keyof HTMLElementTagNameMap
    ? HTMLElementTagNameMap[Spec]
    : HTMLElement;

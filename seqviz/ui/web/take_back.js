// Takes a file out of the uploader. Only the browser can make Streamlit let go of one.
/** @import { Given } from "./types.js" */
import { closeDrawer, streamlitPart } from "./streamlit.js";

/** @param {Given<string>} given */
export function render({ data }) {
  // Streamlit may call this again when two runs overlap, and by then the next file may be there.
  if (window.seqvizTakenBack === data) return;
  window.seqvizTakenBack = data;
  streamlitPart("fileRemover")?.click();
  // What became of the file is at the top of the page.
  closeDrawer();
  streamlitPart("main")?.scrollTo(0, 0);
}

// Takes a file out of the uploader. Only the browser can make Streamlit let go of one.
export default function ({ data }) {
  // Streamlit may call this again when two runs overlap, and by then the next file may be there.
  if (window.seqvizTakenBack === data) return;
  window.seqvizTakenBack = data;
  document.querySelector("[data-testid=stFileChipDeleteBtn] button")?.click();
  // What became of the file is at the top of the page.
  closeDrawer();
  document.querySelector("[data-testid=stMain]")?.scrollTo(0, 0);
}

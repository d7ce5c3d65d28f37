// Takes a file out of the uploader. Only the browser can make Streamlit let go of one.
export default function () {
  document.querySelector("[data-testid=stFileChipDeleteBtn] button")?.click();
}

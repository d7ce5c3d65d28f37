// All that seqviz leans on and Streamlit does not document. A browser test finds each selector on
// a real page, and holds that no other file has one. app.css names them as `:--name`.

export const STREAMLIT = {
  app: ".stApp",
  idleApp: "[data-test-script-state=notRunning]",
  header: "[data-testid=stHeader]",
  main: "[data-testid=stMain]",
  mainColumn: "[data-testid=stMainBlockContainer]",
  stack: "[data-testid=stVerticalBlock]",
  row: "[data-testid=stHorizontalBlock]",
  sidebar: "[data-testid=stSidebar]",
  sidebarHeader: "[data-testid=stSidebarHeader]",
  sidebarContent: "[data-testid=stSidebarUserContent]",
  sidebarOpener: "[data-testid=stExpandSidebarButton]",
  sidebarCloser: "[data-collapsed=false] [data-testid=stSidebarCollapseButton] button",
  download: ".stDownloadButton button",
  fileRemover: "[data-testid=stFileChipDeleteBtn] button",
};

// Community Cloud serves the app in a frame, under this path.
export const CLOUD_FRAME = "/~/+";
const SIDEBAR_IS_A_DRAWER = "(max-width: 767.98px)";

/** @type {(name: keyof typeof STREAMLIT) => HTMLElement | null} */
export const streamlitPart = (name) => document.querySelector(STREAMLIT[name]);

// On a phone, the sidebar covers the page.
export function closeDrawer() {
  if (matchMedia(SIDEBAR_IS_A_DRAWER).matches) streamlitPart("sidebarCloser")?.click();
}

// Streamlit opens the page that the path names.
export const openPage = () => dispatchEvent(new PopStateEvent("popstate"));

// Streamlit would add an entry for every late reply from a page that was left meanwhile.
export function takePushState() {
  const pushState = history.pushState.bind(history);
  history.pushState = () => {};
  return pushState;
}

// Leads the projector view on to the next stop of a lesson plan (ui/lecture.py), or back.

const BETWEEN_STOPS = "data-between-stops";

function runOn(neighbours, offset) {
  const [stop, address, page] = [neighbours[offset > 0 ? "next" : "previous"], window.seqvizAddress, document.documentElement];
  if (!stop || !address?.isDrawn()) return;
  address.change({ tab: null, ...stop.changes }, stop.path, offset > 0 ? FIRST_STEP : LAST_STEP);
  page.setAttribute(BETWEEN_STOPS, "");
  const arrived = new AbortController();
  const arrive = () => {
    if (!address.isDrawn()) return;
    page.removeAttribute(BETWEEN_STOPS);
    arrived.abort();
  };
  addEventListener("seqviz-address", arrive, { signal: arrived.signal });
}

// Says why the uploader turns a file down, which it shows only by an icon. The server never sees it.
export default function ({ data, parentElement }) {
  const check = (event) => {
    if (!event.target.closest?.(".st-key-uploader")) return;
    const [file] = (event.dataTransfer ?? event.target).files ?? [];
    const isTooLarge = file?.size > data.megabytes * 1e6;
    showRefusal(parentElement, isTooLarge ? `${file.name}: ${data.text}` : "");
  };
  const listening = new AbortController();
  for (const type of ["change", "drop"]) addEventListener(type, check, { capture: true, signal: listening.signal });
  return () => listening.abort();
}

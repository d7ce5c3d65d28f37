// The button that copies a listing.

const CONFIRMATION_TIME = 2000;

/** @type {(button: HTMLElement, code: HTMLElement, words: { copy: string, copied: string }) => void} */
export function offerCopying(button, code, { copy, copied }) {
  button.textContent = copy;
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
    } catch {
      // Plain http has no clipboard, and neither has another site's frame.
      return getSelection()?.selectAllChildren(code);
    }
    button.textContent = copied;
    setTimeout(offerCopying, CONFIRMATION_TIME, button, code, { copy, copied });
  };
}

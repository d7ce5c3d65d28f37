// How components reach the address (address.js), which arrives at the end of the first run.
/** @import { Address } from "./address.js" */

export const ADDRESS_CHANGED = "seqviz-address";

/**
 * Calls `listener` now and after each change, for as long as `node` is on the page.
 * @type {(node: Node, listener: (address: Address) => void) => void}
 */
export function watchAddress(node, listener) {
  const call = () => {
    if (!node.isConnected) removeEventListener(ADDRESS_CHANGED, call);
    else if (window.seqvizAddress) listener(window.seqvizAddress);
  };
  addEventListener(ADDRESS_CHANGED, call);
  call();
}

/**
 * Calls `act` now, or as soon as there is an address, so that an early click counts too.
 * @param {(address: Address) => void} act
 */
export function withAddress(act) {
  if (window.seqvizAddress) act(window.seqvizAddress);
  else addEventListener(ADDRESS_CHANGED, () => withAddress(act), { once: true });
}

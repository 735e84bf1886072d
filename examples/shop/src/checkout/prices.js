/** @type {Map<string, number>} */
const netCents = new Map([
  ["tea", 250],
  ["cake", 400],
]);

/**
 * @param {string} item
 * @param {number} taxPercent
 * @returns {number | undefined} undefined for an item that is not sold
 */
function priceInCents(item, taxPercent) {
  const net = netCents.get(item);
  return net === undefined ? undefined : Math.round((net * (100 + taxPercent)) / 100);
}

exports.priceInCents = priceInCents;

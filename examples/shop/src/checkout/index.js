const { createHmac } = require("node:crypto");
const { priceInCents } = require("./prices");

/**
 * @param {{currency: string, taxPercent: number, paymentToken: string, item?: string}} params
 * @returns {{statusCode: number, body: Record<string, string>}}
 */
function main({ currency, taxPercent, paymentToken, item = "tea" }) {
  const cents = priceInCents(item, taxPercent);
  if (cents === undefined) {
    return { statusCode: 404, body: { error: `we do not sell ${item}` } };
  }
  const total = `${(cents / 100).toFixed(2)} ${currency}`;
  const signature = createHmac("sha256", paymentToken).update(`${item} ${total}`).digest("hex");
  return { statusCode: 200, body: { shop: process.env.SHOP_NAME, item, total, signature } };
}

exports.main = main;

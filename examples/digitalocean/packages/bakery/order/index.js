const prices = require("./prices.js");

exports.main = ({ item = "loaf" }) =>
  Object.hasOwn(prices, item) ? { body: { item, price: prices[item] } } : { statusCode: 404 };

const prices = require("./prices.js");

exports.main = ({ item = "bread", currency, discount }) => ({
  item,
  total: `${((prices[item] * (100 - discount)) / 100).toFixed(2)} ${currency}`,
});

const { opens, closes } = require("../lib/hours");

exports.main = ({ team }) => ({ body: { team, opens, closes } });

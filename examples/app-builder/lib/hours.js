exports.opens = 9;
exports.closes = 17;

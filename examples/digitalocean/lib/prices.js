module.exports = { loaf: 3.2, bun: 0.9 };

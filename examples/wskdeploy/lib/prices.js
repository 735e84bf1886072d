module.exports = { bread: 3, cake: 5 };

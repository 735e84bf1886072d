const ms = require("ms");

/**
 * @param {{duration?: string}} params
 * @returns {{milliseconds: number} | {error: string}}
 */
function main({ duration = "1h" }) {
  const milliseconds = ms(duration);
  return milliseconds === undefined ? { error: `${duration} is no duration` } : { milliseconds };
}

exports.main = main;

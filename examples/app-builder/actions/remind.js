const { opens, closes } = require("../lib/hours");

exports.main = ({ team }) => {
  const hour = new Date().getUTCHours();
  const isOpen = hour >= opens && hour < closes;
  console.log(isOpen ? `${team}: look at the open tickets` : `${team} is closed`);
  return { isOpen };
};

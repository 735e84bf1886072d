const { createHmac } = require("node:crypto");

exports.main = ({ subject, signingKey }) => {
  if (!subject) {
    return { statusCode: 400, body: { error: "a ticket needs a subject" } };
  }
  const receipt = createHmac("sha256", signingKey).update(subject).digest("hex").slice(0, 8);
  return { statusCode: 201, body: { subject, receipt } };
};

# Anyone may call this one.
hours:
  function: hours.js
  runtime: nodejs:22
  web: 'yes'
  annotations:
    final: true

# Callers need an Adobe token. The sandbox takes any, with any x-gw-ims-org-id.
ticket:
  function: ticket.js
  runtime: nodejs:22
  web: 'yes'
  inputs:
    signingKey: $TICKET_SIGNING_KEY
  limits:
    memorySize: 1024
  annotations:
    require-adobe-auth: true

remind:
  function: remind.js
  runtime: nodejs:22

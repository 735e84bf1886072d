apiVersion: v2
name: wskctl-operator
description: Keeps Apache OpenWhisk equal to the functions, triggers, rules, APIs and Git repositories that a cluster declares
type: application
# A release sets both versions to its own.
version: 0.0.0-dev
appVersion: dev
home: https://github.com/wskctl/wskctl
keywords: [openwhisk, serverless, operator, gitops]

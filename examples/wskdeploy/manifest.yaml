# A project for wskdeploy, which wskctl deploys as it is.
project:
  name: bakery
  inputs:
    CURRENCY: EUR # unless the environment has it
  packages:
    bakery:
      version: 1.0
      inputs:
        shop: Corner Bakery
        currency: $CURRENCY
      actions:
        order:
          function: src/order
          runtime: nodejs:default
          web: true
          include:
            - [lib/prices.js, prices.js]
          limits:
            memorySize: 128 MB
          inputs:
            discount: {type: integer, default: 0}
            paymentKey: {required: true, value: $PAYMENT_KEY}
        bake:
          runtime: nodejs
          code: |
            function main({ shop }) {
              return { message: `${shop} is baking` };
            }
      triggers:
        dawn:
          feed: /whisk.system/alarms/alarm
          inputs:
            cron: ${BAKE_AT:-0 5 * * *}
      rules:
        bake-at-dawn:
          trigger: dawn
          action: bake
      apis:
        bakery:
          bakery:
            orders:
              order: {method: GET}

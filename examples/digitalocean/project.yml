# A DigitalOcean Functions project. Try: wskctl dev examples/digitalocean --env-file examples/digitalocean/example.env
packages:
  - name: bakery
    environment:
      SHOP_NAME: Corner Bakery
    functions:
      # packages/bakery/menu.js needs no entry: it is a web function by default.
      - name: order
        runtime: nodejs:default
        webSecure: ${ORDER_SECRET}
        limits:
          timeout: 5000
      - name: bake
        web: false
        triggers:
          - name: dawn
            type: SCHEDULED
            scheduledDetails:
              cron: "30 4 * * 1-6"
              body:
                loaves: 40

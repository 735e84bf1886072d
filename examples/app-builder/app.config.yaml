# An Adobe App Builder project, as aio reads it.
# Try it: wskctl dev examples/app-builder --env-file examples/app-builder/example.env
application:
  runtimeManifest:
    packages:
      desk:
        inputs:
          team: Help desk
        actions:
          $include: actions/actions.config.yaml
        triggers:
          hourly:
            feed: /whisk.system/alarms/interval
            inputs:
              minutes: 60
        rules:
          remind-hourly:
            trigger: hourly
            action: remind

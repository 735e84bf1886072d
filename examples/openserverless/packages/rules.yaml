# What flags cannot say goes in a manifest of wskdeploy's format.
packages:
  notes:
    triggers:
      saved: {}
    rules:
      count-saved:
        trigger: saved
        action: count

# Inputs and annotations here override the manifest's.
project:
  name: bakery
  packages:
    bakery:
      actions:
        order:
          inputs:
            discount: 10

apiVersion: wskctl.dev/v1alpha1
kind: Function
metadata:
  name: reverse
spec:
  main: example.Reverse
  code:
    path: target/reverse.jar
    build:
      run: mvn --batch-mode --quiet clean package
      inputs: [pom.xml, src]

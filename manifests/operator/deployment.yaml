apiVersion: apps/v1
kind: Deployment
metadata:
  name: wskctl-operator
spec:
  replicas: 1
  template:
    spec:
      serviceAccountName: wskctl-operator
      enableServiceLinks: false
      # Longer than the 30s that the operator gives its work to stop.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: operator
          image: wskctl-operator:dev
          args:
            - --leader-elect
            - --backup-credentials
            - --health-probe-bind-address=:8081
            - --metrics-bind-address=:8443
            - --operations-bind-address=:8444
          env:
            # The operator's own share of the memory limit. The rest is for the processes that bundle code.
            - name: GOMEMLIMIT
              value: 1GiB
          ports:
            - {name: health, containerPort: 8081}
            - {name: metrics, containerPort: 8443}
            - {name: operations, containerPort: 8444}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            initialDelaySeconds: 15
            periodSeconds: 20
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
      volumes:
        # Holds each Project's checkout, npm packages, and code while it is deployed.
        - name: scratch
          emptyDir: {sizeLimit: 8Gi}

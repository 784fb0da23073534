# A web service with a job and a worker that run its image and see its variables. Deploy the
# service, and both follow once its rollout is complete.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: app
          image: busybox:1
          command:
            - sh
            - -ec
            - |
              echo "Welcome to $SHOP" >/tmp/index.html
              trap exit TERM
              httpd -f -p 8080 -h /tmp &
              wait
          env:
            - {name: SHOP, value: the corner shop}
          resources:
            requests: {cpu: 10m, memory: 16Mi}
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /, port: http}
            periodSeconds: 2
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector: {app: web}
  ports:
    - {port: 8080, targetPort: http}
---
apiVersion: rota.dev/v1alpha1
kind: CronService
metadata:
  name: expire-carts
spec:
  schedule: "*/15 * * * *"
  attachTo: {name: web}
  startCommand: sh -c 'echo "expired the old carts of $SHOP"'
---
apiVersion: rota.dev/v1alpha1
kind: Worker
metadata:
  name: mailer
spec:
  attachTo: {name: web}
  startCommand: sh -c 'trap exit TERM; while true; do echo "sending mail for $SHOP"; sleep 60 & wait; done'

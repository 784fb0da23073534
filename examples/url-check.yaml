# Checks once a day that a URL answers. The address is that of the server in web.yaml.
apiVersion: rota.dev/v1alpha1
kind: CronService
metadata:
  name: url-check
spec:
  schedule: "0 6 * * *"
  image: busybox:1
  command:
    - sh
    - -ec
    - |
      wget -q -O /dev/null "$TARGET_URL"
      echo "$TARGET_URL is up"
  env:
    - name: TARGET_URL
      value: http://web:8080/
  resources:
    requests: {cpu: 10m, memory: 16Mi}
  timeout: 30s
  retries: 2

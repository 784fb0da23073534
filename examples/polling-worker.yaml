# Polls for work without end. On SIGTERM it finishes the batch in hand, then exits.
apiVersion: rota.dev/v1alpha1
kind: Worker
metadata:
  name: feed
spec:
  image: busybox:1
  command:
    - sh
    - -c
    - |
      trap 'stopping=yes' TERM
      batch=0
      until [ "$stopping" ]; do
        batch=$((batch + 1))
        echo "replica $ROTA_REPLICA_INDEX: batch $batch started"
        sleep 3
        echo "replica $ROTA_REPLICA_INDEX: batch $batch done"
      done
      echo "stopped cleanly"
  resources:
    requests: {cpu: 10m, memory: 16Mi}
  # Longer than one batch takes.
  gracePeriod: 20s
  restartPolicy: OnFailure
  retries: 10

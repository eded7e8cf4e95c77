# A Kubernetes Job that teaches /data/charter.json in four shards. A pod that is killed resumes from its run directory.
# The pods must share the volume, and it must support file locks. Afterwards: supervisor merge /data/shard-*.jsonl
apiVersion: batch/v1
kind: Job
metadata: {name: teach}
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: teach
          image: your-registry/supervisor   # any image with a shell and the binary
          command: [sh, -c]
          args:
            - >-
              i=$((JOB_COMPLETION_INDEX + 1));
              supervisor teach --shard $i/4 --run-dir /data/run-$i /data/charter.json > /data/part-$i &&
              mv /data/part-$i /data/shard-$i.jsonl
          volumeMounts: [{name: data, mountPath: /data}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: teach}}]

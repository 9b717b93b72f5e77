apiVersion: cronward.dev/v1
kind: ScheduledJob
metadata:
  name: cleanup
spec:
  schedule: everyMinute
  command: [sh, -c, "echo removed 42 expired carts"]
  email: [team@example.com]
---
apiVersion: cronward.dev/v1
kind: ScheduledJob
metadata:
  name: backup
spec:
  schedule: everyMinute
  command: [sh, -c, "echo connecting; echo the backup volume is full >&2; exit 3"]
  emailOnFailure: [oncall@example.com]

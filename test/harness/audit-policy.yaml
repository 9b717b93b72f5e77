apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  # The operator's writes, so that a test can prove that it made none.
  - level: Metadata
    users: ["system:serviceaccount:cronward:cronward"]
    verbs: [create, update, patch, delete, deletecollection]
  # Who a client has logged in as.
  - level: Metadata
    namespaces: [who-is-asking]
    verbs: [get]

# Records the operator's writes and nothing else, so that a test can prove that it made none.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - level: Metadata
    userGroups: ["system:serviceaccounts:cronward"]
    verbs: [create, update, patch, delete, deletecollection]

apiVersion: v2
name: cronward
description: Recurring jobs on Kubernetes, with a verdict for every occurrence
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
keywords: [cron, cronjob, operator, scheduling]

rule_files: [../../charts/cronward/alert-rules.yaml]
tests:
  - interval: 1m
    input_series:
      - { series: cronward_leader, values: 1x10 0x10 }
      - { series: 'cronward_runs_total{verdict="Missed"}', values: 0x10 1x10 }
      - { series: 'cronward_job_consecutive_failures{namespace="shop",scheduledjob="backup"}', values: 0x10 2x10 }
    promql_expr_test:
      - { eval_time: 9m, expr: ALERTS, exp_samples: [] }
      - eval_time: 18m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - { labels: '{alertname="CronwardHasNoLeader"}', value: 1 }
          - { labels: '{alertname="CronwardJobFailing"}', value: 1 }
          - { labels: '{alertname="CronwardRunsMissed"}', value: 1 }

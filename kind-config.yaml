# The test cluster, where Docker and kind are present. `npm run cluster -- up` runs kind in the harness's state
# directory, which is where ./audit is.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
nodes:
  - role: control-plane
    extraMounts:
      - hostPath: ./audit
        containerPath: /audit
kubeadmConfigPatches:
  # Without leader election, a component that a test has paused carries on instead of exiting.
  - |
    kind: ClusterConfiguration
    apiServer:
      extraArgs:
        audit-policy-file: /audit/policy.yaml
        audit-log-path: /audit/audit.log
        enable-admission-plugins: NodeRestriction,OwnerReferencesPermissionEnforcement
      extraVolumes:
        - name: audit
          hostPath: /audit
          mountPath: /audit
    controllerManager:
      extraArgs:
        leader-elect: "false"
        node-monitor-grace-period: 10m
        concurrent-job-syncs: "20"
        concurrent-namespace-syncs: "20"
    scheduler:
      extraArgs:
        leader-elect: "false"
  - |
    kind: KubeletConfiguration
    maxPods: 250
    kubeAPIQPS: 200
    kubeAPIBurst: 400
    serializeImagePulls: false

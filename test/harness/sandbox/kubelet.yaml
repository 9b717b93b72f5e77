apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock

# Nothing outside the node's network namespace can reach the kubelet, and there is no DNS in it.
authentication: { anonymous: { enabled: true }, webhook: { enabled: false } }
authorization: { mode: AlwaysAllow }
resolvConf: ""

# The machine is not ours to manage, and an image that is collected cannot be pulled again.
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
imageGCHighThresholdPercent: 100
evictionHard: { nodefs.available: 0%, imagefs.available: 0% }

# Tests start dozens of short-lived pods at the top of each minute.
maxPods: 250
kubeAPIQPS: 200
kubeAPIBurst: 400
serializeImagePulls: false

#!/bin/bash
# The first process of the node's namespaces. It runs in the state directory, where each daemon leaves its log.
set -euo pipefail
here=$(dirname "$0")
api_service_ip=10.96.0.1

mount_private_filesystems() {
  mount --make-rprivate /
  mount -t sysfs sysfs /sys
  mount -t tmpfs tmpfs /sys/fs/cgroup
  for hierarchy in $HIERARCHIES; do
    mkdir "/sys/fs/cgroup/$hierarchy"
    mount -t cgroup -o "$hierarchy" cgroup "/sys/fs/cgroup/$hierarchy"
  done
  # etcd and containerd wait for the disk at each write. On a slow one, the operator would lose its Lease.
  for directory in /run /var/log /var/lib; do mount -t tmpfs tmpfs "$directory"; done
  # The kubelet insists on these values. Private copies keep it from changing the machine's.
  for setting in vm/overcommit_memory=1 kernel/panic=10 kernel/panic_on_oops=1; do
    copy=$(mktemp -p /run)
    echo "${setting#*=}" >"$copy"
    mount --bind "$copy" "/proc/sys/${setting%=*}"
  done
  mount --make-rshared /
}

# The operator loses its Lease if it, the API server or etcd waits too long for a core. So the node outweighs the tests,
# and within it the control plane and the pods outweigh the many threads that start and stop containers.
share_cpu() {
  cpu=/sys/fs/cgroup/$(tr ' ' '\n' <<<"$HIERARCHIES" | grep -w cpu)
  mkdir "$cpu"/{control-plane,k8s.io}
  echo 4096 >"$cpu/cpu.shares"
  echo 8192 >"$cpu/k8s.io/cpu.shares"
  echo 65536 >"$cpu/control-plane/cpu.shares"
}

# What this shell starts from now on runs in that cgroup.
join_cpu_cgroup() { echo $$ >"$cpu/$1/cgroup.procs"; }

create_network() {
  hostname node
  ip link set lo up
  # Each pod's interface would bring and take an IPv6 address, and Chromium drops the connections that it is opening then.
  if [[ -d /proc/sys/net/ipv6 ]]; then echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6; fi
  # A bridge without an address of its own borrows a port's, and would change it as pods come and go.
  ip link add cni0 address 02:00:00:00:00:01 type bridge
  ip address add "$NODE_IP/16" dev cni0
  # The node owns the `kubernetes` Service's address, so pods reach the API without kube-proxy.
  ip address add "$api_service_ip/32" dev cni0
  ip link set cni0 up
}

create_credentials() {
  openssl req -x509 -newkey rsa:2048 -nodes -keyout tls.key -out tls.crt -subj /CN=cronward -days 365 \
    -addext "subjectAltName=DNS:kubernetes,IP:127.0.0.1,IP:$api_service_ip,IP:$NODE_IP" 2>/dev/null
  openssl genrsa -out service-accounts.key 2048
  token=$(openssl rand -hex 16)
  echo "$token,admin,admin,system:masters" >tokens.csv
  cat >kubeconfig <<END
apiVersion: v1
kind: Config
clusters: [{name: sandbox, cluster: {server: "https://127.0.0.1:443", certificate-authority: "$PWD/tls.crt"}}]
users: [{name: admin, user: {token: "$token"}}]
contexts: [{name: sandbox, context: {cluster: sandbox, user: admin}}]
current-context: sandbox
END
}

configure_containerd() {
  mkdir cni
  cat >cni/pods.conflist <<END
{"cniVersion": "1.0.0", "name": "pods", "plugins": [{"type": "bridge", "bridge": "cni0", "ipam": {
  "type": "host-local", "ranges": [[{"subnet": "10.244.0.0/16", "gateway": "$NODE_IP"}]],
  "routes": [{"dst": "$api_service_ip/32", "gw": "$NODE_IP"}]}}]}
END
  cat >containerd.toml <<END
version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "$PAUSE_IMAGE"
  restrict_oom_score_adj = true # needed without CAP_SYS_RESOURCE
  disable_apparmor = true
  disable_hugetlb_controller = true
  cni = {bin_dir = "/usr/lib/cni", conf_dir = "$PWD/cni"}
END
}

start() {
  "$@" >"$1.log" 2>&1 &
  echo $! >"$1.pid"
}

# As the kubelet does for a static pod, so that a test can kill it.
start_again_when_killed() {
  while :; do
    start "$@"
    wait $! && break
    [ $? = 137 ] || break
  done &
}

require_daemons() {
  for file in *.pid; do
    kill -0 "$(<"$file")" 2>/dev/null || { echo "${file%.pid} has stopped"; exit 1; }
  done
}

await() {
  until kubectl --kubeconfig kubeconfig "$@" &>/dev/null; do
    require_daemons
    sleep 0.3
  done
}

mount_private_filesystems
share_cpu
create_network
create_credentials
configure_containerd

join_cpu_cgroup control-plane
start etcd --data-dir /var/lib/etcd --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379
start_again_when_killed kube-apiserver --etcd-servers http://127.0.0.1:2379 --secure-port 443 --advertise-address "$NODE_IP" \
  --service-cluster-ip-range 10.96.0.0/24 --tls-cert-file tls.crt --tls-private-key-file tls.key \
  --enable-admission-plugins OwnerReferencesPermissionEnforcement --client-ca-file tls.crt \
  --token-auth-file tokens.csv --authorization-mode RBAC --kubelet-preferred-address-types InternalIP \
  --service-account-key-file service-accounts.key --service-account-signing-key-file service-accounts.key \
  --service-account-issuer https://kubernetes.default.svc \
  --audit-policy-file audit/policy.yaml --audit-log-path audit/audit.log --audit-log-maxsize 2000
join_cpu_cgroup .
start containerd --config containerd.toml
start mailpit --smtp "$NODE_IP:1025" --listen 127.0.0.1:8025 --max 0 --disable-version-check --smtp-disable-rdns
await get --raw /readyz

# The request rate stays at its default, which decides how late a crowd of CronJobs starts on a real cluster.
# The long grace period keeps the node Ready while a test pauses the kubelet or the API server.
start kube-controller-manager --kubeconfig kubeconfig --leader-elect=false --secure-port 0 \
  --service-account-private-key-file service-accounts.key --root-ca-file tls.crt --flex-volume-plugin-dir "$PWD/flex" \
  --cluster-signing-cert-file tls.crt --cluster-signing-key-file tls.key \
  --concurrent-job-syncs 20 --concurrent-namespace-syncs 20 --node-monitor-grace-period 10m
start kube-scheduler --kubeconfig kubeconfig --leader-elect=false --secure-port 0
start kubelet --config "$here/kubelet.yaml" --kubeconfig kubeconfig --node-ip "$NODE_IP" --volume-plugin-dir "$PWD/flex"
await wait node/node --for condition=Ready --timeout 0
await get serviceaccount default
touch node-ready

# Half a cluster would fail tests in puzzling ways, so the first daemon to end takes the node with it.
wait -n || true
require_daemons

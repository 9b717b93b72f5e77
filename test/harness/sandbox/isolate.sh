#!/bin/bash
# Joins the cgroups that are given as arguments, then runs the node in new namespaces.
set -euo pipefail

for cgroup in "$@"; do echo $$ >"$cgroup/cgroup.procs"; done
exec unshare --net --mount --pid --cgroup --uts --ipc --fork --kill-child --mount-proc bash "$(dirname "$0")/node.sh"

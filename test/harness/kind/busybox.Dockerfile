FROM docker.io/library/busybox:1.37

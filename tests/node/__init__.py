"""A real node for the end-to-end tests: containerd and a kubelet, in namespaces of their own."""

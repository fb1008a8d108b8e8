"""Has the kubelet refresh a pod's mounted files at once, with no rollout."""

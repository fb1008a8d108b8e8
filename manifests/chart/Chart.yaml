apiVersion: v2
name: restamp
description: Keeps pods running on their current Secrets and ConfigMaps.
type: application
version: 0.3.0
appVersion: 0.3.0
kubeVersion: ">=1.29.0-0"

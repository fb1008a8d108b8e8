password: "0"
image: app:1
# Deployment, or StatefulSet for an ordered one.
kind: Deployment
checksum: false
# The Secret is a hook, and so is a pod that migrates the database.
hook: false
# The app mounts a ConfigMap of rules, which a sidecar has it read again.
sidecar: false
rules: "0"
# Added to the app's container.
container: {}

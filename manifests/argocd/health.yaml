# Argo CD's health checks for restamp's kinds, as a patch of its ConfigMap argocd-cm.
data:
  resource.customizations.health.restamp.dev_ConfigTemplate: |
    for _, condition in ipairs(obj.status and obj.status.conditions or {}) do
      if condition.type == "Ready" and condition.observedGeneration == obj.metadata.generation then
        if condition.status == "True" then
          return {status = "Healthy", message = condition.message}
        end
        return {status = "Degraded", message = condition.reason .. ": " .. condition.message}
      end
    end
    return {status = "Progressing", message = "Waiting for restamp to render it"}
  resource.customizations.health.restamp.dev_WorkloadStatus: |
    local health = {
      current = "Healthy", adopted = "Healthy", unmanaged = "Healthy",
      stale = "Progressing", rolling = "Progressing", baking = "Progressing",
      held = "Suspended", ["would-roll"] = "Suspended", ["stamped-not-rolled"] = "Suspended",
      failed = "Degraded", pinned = "Degraded", blocked = "Degraded", ["adopted-older"] = "Degraded",
    }
    local status = obj.status or {}
    local word = status.status or "unknown"
    return {status = health[word] or "Unknown", message = word .. ": " .. (status.detail or "")}

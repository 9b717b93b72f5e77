# Teaches Argo CD the health of a ScheduledJob:
#   kubectl -n argocd patch configmap argocd-cm --patch-file argocd/health.yaml
data:
  resource.customizations.health.cronward.dev_ScheduledJob: |
    local status = obj.status or {}
    if status.observedGeneration == obj.metadata.generation then
      for _, condition in ipairs(status.conditions or {}) do
        if condition.type == "Ready" then
          -- A failed run or a pause is no fault of the manifest, and must not hold up the sync that mends it.
          return { status = condition.status == "True" and "Healthy" or "Degraded", message = condition.message }
        end
      end
    end
    return { status = "Progressing", message = "Waiting for the cronward operator" }

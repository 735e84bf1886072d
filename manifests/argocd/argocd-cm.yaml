# Argo CD takes a kind that it does not know for healthy. This is a patch:
#   kubectl -n argocd patch configmap argocd-cm --patch-file argocd-cm.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.wskctl.dev_API: &health |
    -- Argo CD opens few of Lua's libraries, so this uses none.
    local status = obj.status or {}
    local conditions = status.conditions or {}
    local byType = {}
    for i = 1, #conditions do
      byType[conditions[i].type] = conditions[i]
    end

    local function is(name, value)
      return byType[name] ~= nil and byType[name].status == value
    end

    local function health(state, name)
      return {status = state, message = byType[name].message or ""}
    end

    if obj.metadata.deletionTimestamp ~= nil then
      return {status = "Progressing", message = "Being deleted"}
    elseif obj.spec ~= nil and obj.spec.suspend == true then
      return {status = "Suspended", message = "spec.suspend is set"}
    elseif status.observedGeneration == obj.metadata.generation then
      if is("Stalled", "True") then
        return health("Degraded", "Stalled")
      elseif is("Reconciling", "True") then
        return health("Progressing", "Reconciling")
      elseif is("Ready", "True") then
        return health("Healthy", "Ready")
      elseif is("Ready", "False") then
        return health("Degraded", "Ready")
      end
    end
    return {status = "Progressing", message = "Waiting for the operator"}
  resource.customizations.health.wskctl.dev_Connection: *health
  resource.customizations.health.wskctl.dev_Function: *health
  resource.customizations.health.wskctl.dev_Package: *health
  resource.customizations.health.wskctl.dev_Project: *health
  resource.customizations.health.wskctl.dev_Rule: *health
  resource.customizations.health.wskctl.dev_Trigger: *health

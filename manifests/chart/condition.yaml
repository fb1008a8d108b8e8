# Made by `make generate`. Edit the chart or the code, not this file.
condition: |-
  oldObject == null
  || request.options.?fieldManager.orValue('').startsWith('restamp')
  || request.options.?fieldManager.orValue('') in ['helm', 'helm-controller'] && !request.dryRun
  || object.?spec.?template != oldObject.?spec.?template
  || object.metadata.?ownerReferences != oldObject.metadata.?ownerReferences
  %s|| ['annotations', 'labels'].exists(field,
    [[object, oldObject].map(o, o.metadata[?field].orValue(dyn({})))].exists(pair,
      pair[0] != pair[1] && pair.exists(side, size(side) > 200
        || side.map(key, size(key) + size(bytes(side[key]))).sum() > 250000
        || side.exists(key, pair[0][?key] != pair[1][?key]
          && (key in [%s] || key.matches('(?i)^restamp[./]|reloader[.]stakater[.]|^wave[.]pusher[.]com/'))))))
field: |
  || request.resource.group == '%[1]s' && request.resource.resource == '%[2]s'
    && object%[3]s != oldObject%[3]s
keys:
- kubernetes.io/change-cause
- app.kubernetes.io/name

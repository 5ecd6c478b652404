# What the validating webhook of baremetal-operator v0.13.2 refuses, but for its rules on RAID,
# firmware, inspection and each BMC driver. Like the webhook, it does not see writes of the status.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: simulated-metal3-webhook
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [metal3.io]
        apiVersions: [v1alpha1]
        resources: [baremetalhosts]
        operations: [CREATE, UPDATE]
  matchConditions:
    - {name: has-spec, expression: has(object.spec)}
  variables:
    - {name: annotations, expression: "object.metadata.?annotations.orValue({})"}
    - {name: state, expression: "object.?status.?provisioning.?state.orValue('')"}
  validations:
    - message: online cannot be false while disablePowerOff is set
      expression: object.spec.online || !object.spec.?disablePowerOff.orValue(false)
    - message: userData, networkData and metaData must be in the host's namespace
      expression: >-
        ['userData', 'networkData', 'metaData'].all(field, !(field in object.spec)
        || object.spec[field].?namespace.orValue('') in ['', request.namespace])
    - message: image.url is not a URL
      expression: "!has(object.spec.image) || isURL(object.spec.image.url)"
    - message: image.checksum is required, except for a live ISO or an OCI image
      expression: >-
        !has(object.spec.image) || object.spec.image.?checksum.orValue('') != ''
        || object.spec.image.?format.orValue('') == 'live-iso' || object.spec.image.url.startsWith('oci://')
    - message: rootDeviceHints.deviceName must be in /dev/ or /dev/disk/by-path/
      expression: object.spec.?rootDeviceHints.?deviceName.orValue('').matches('^(/dev/(disk/by-path/)?[^/]*)?$')
    - message: a reboot annotation must be empty, or a JSON object whose mode is hard or soft
      expression: >-
        variables.annotations.all(key, !key.matches('^reboot[.]metal3[.]io(/|$)')
        || variables.annotations[key] == ''
        || (variables.annotations[key].matches(r'^(?s)\s*\{\s*(".*)?\}\s*$')
        && (!variables.annotations[key].contains('"mode"')
        || variables.annotations[key].matches(r'"mode"\s*:\s*"(hard|soft|)"'))))
    - message: bootMACAddress cannot change once it is set
      expression: >-
        oldObject == null || oldObject.?spec.?bootMACAddress.orValue('').lowerAscii()
        in ['', object.spec.?bootMACAddress.orValue('').lowerAscii()]
    - message: bmc.address can change only while the host is registering or detached
      expression: >-
        oldObject == null || variables.state == 'registering'
        || object.?status.?operationalStatus.orValue('') == 'detached'
        || oldObject.?spec.?bmc.?address.orValue('') in ['', string(object.spec.?bmc.?address.orValue(''))]
    - message: externallyProvisioned can only be turned on, and only while the host is available
      expression: >-
        oldObject == null
        || oldObject.?spec.?externallyProvisioned.orValue(false) == object.spec.?externallyProvisioned.orValue(false)
        || (object.spec.?externallyProvisioned.orValue(false) && variables.state == 'available')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: simulated-metal3-webhook
spec:
  policyName: simulated-metal3-webhook
  validationActions: [Deny]

# Installed only where Metal3's own definition is missing. It checks little beyond the fields that
# are required.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: baremetalhosts.metal3.io
spec:
  group: metal3.io
  scope: Namespaced
  names: {kind: BareMetalHost, plural: baremetalhosts, singular: baremetalhost, shortNames: [bmh]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: State, type: string, jsonPath: .status.provisioning.state}
        - {name: Consumer, type: string, jsonPath: .spec.consumerRef.name}
        - {name: Online, type: boolean, jsonPath: .spec.online}
        - {name: Address, type: string, jsonPath: ".status.hardware.nics[0].ip"}
        - {name: Error, type: string, jsonPath: .status.errorType}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required: [online]
              properties:
                online: {type: boolean}
                automatedCleaningMode: {type: string, enum: [metadata, disabled], default: metadata}
                image:
                  type: object
                  required: [url]
                  properties:
                    url: {type: string}
                    checksum: {type: string}
                    checksumType: {type: string, enum: [auto, md5, sha256, sha512]}
                    format: {type: string, enum: [live-iso, qcow2, raw, vdi, vmdk]}
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true

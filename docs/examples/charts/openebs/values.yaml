localpv-provisioner:
  localpv:
    image:
      tag: v1

manageCRDs: true
installation: {}
tigeraOperator:
  version: v1

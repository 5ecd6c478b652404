apiVersion: slipway.dev/v1alpha1
kind: PromotionPolicy
metadata: {name: "@NAME@"}
spec:
  interval: 4s
  steps:
    - {weight: 30, duration: 4s}
    - {weight: 50, duration: 4s}
  objectives:
    - name: errors
      bad: '@METRIC@{namespace="${namespace}",pod=~"${pods}",code=~"5.."}'
      total: '@METRIC@{namespace="${namespace}",pod=~"${pods}"}'
      max: 0.02
      minSamples: 200
  deadline: 40s

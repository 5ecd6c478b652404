apiVersion: slipway.dev/v1alpha1
kind: PromotionPolicy
metadata: {name: tried}
spec:
  prometheus: {url: "http://@SERVER@", secretRef: {name: bearer}}
  steps: [{weight: 50, duration: 1m}]
  objectives: [{name: up, query: 'min(up{pod=~"${pods}"})', min: 1}]

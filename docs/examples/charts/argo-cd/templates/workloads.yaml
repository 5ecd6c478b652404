apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-repo-server
spec:
  replicas: 1
  selector:
    matchLabels: {app: argocd-repo-server}
  template:
    metadata:
      labels: {app: argocd-repo-server}
    spec:
      containers:
        - name: main
          image: simulated/argocd-repo-server
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-server
spec:
  replicas: 1
  selector:
    matchLabels: {app: argocd-server}
  template:
    metadata:
      labels: {app: argocd-server}
    spec:
      containers:
        - name: main
          image: simulated/argocd-server
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: argocd-application-controller
spec:
  replicas: 1
  selector:
    matchLabels: {app: argocd-application-controller}
  template:
    metadata:
      labels: {app: argocd-application-controller}
    spec:
      containers:
        - name: main
          image: simulated/argocd-application-controller

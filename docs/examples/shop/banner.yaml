# Nothing reads this. Remove it from git to see a prune.
apiVersion: v1
kind: ConfigMap
metadata:
  name: banner
data:
  text: Opening week

package dev.slipway.addons.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.model.Json;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.addon.AddonSetGitRepository;
import dev.slipway.model.kinds.addon.AddonSetPreset.ArgoCd;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** Argo CD, a wait for its CRD and workloads, and its private repository. */
final class ArgoCdPreset {
  private ArgoCdPreset() {}

  static List<PlanItem> items(ArgoCd argocd, List<ApplyRef> network) {
    PlanItem namespace = AddonPlan.namespace(argocd.namespace(), false);
    PlanItem release =
        new PlanItem.Chart(
            ReleaseDefinition.of(argocd.release(ArgoCd.RELEASE, "argo-cd")),
            AddonPlan.after(namespace, network),
            null);
    PlanItem ready =
        new PlanItem.Wait(
            "argocd-ready", awaited(argocd), false, argocd.timeout(), List.of(release.ref()));
    AddonSetGitRepository git = argocd.gitRepository();
    if (git == null) {
      return List.of(namespace, release, ready);
    }
    PlanItem hostKey = new PlanItem.HostKey(git, argocd.namespace(), ArgoCd.RELEASE);
    PlanItem secret =
        new PlanItem.Manifest(
            secret(git, argocd.namespace()),
            Map.of("sshPrivateKey", git.sshKeySecretRef()),
            List.of(ready.ref(), hostKey.ref()),
            null);
    return List.of(namespace, hostKey, release, ready, secret);
  }

  // The names must match those that the chart's templates produce.
  private static List<ObjectName> awaited(ArgoCd argocd) {
    ObjectNode values = argocd.values();
    String name = values.path("nameOverride").asText(ArgoCd.RELEASE);
    String prefix = values.path("fullnameOverride").asText("");
    if (prefix.isEmpty()) {
      prefix =
          ArgoCd.RELEASE.contains(name) && !name.isEmpty()
              ? ArgoCd.RELEASE
              : ArgoCd.RELEASE + "-" + (name.isEmpty() ? "argo-cd" : name);
    }
    String controllerKind =
        values.at("/controller/dynamicClusterDistribution").asBoolean()
            ? "Deployment"
            : "StatefulSet";
    return List.of(
        new ObjectName(
            "apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "applications.argoproj.io"),
        workload(argocd, "Deployment", prefix, "repoServer", "repo-server"),
        workload(argocd, "Deployment", prefix, "server", "server"),
        workload(argocd, controllerKind, prefix, "controller", "application-controller"));
  }

  private static ObjectName workload(
      ArgoCd argocd, String kind, String prefix, String component, String defaultName) {
    String name = argocd.values().path(component).path("name").asText(defaultName);
    return new ObjectName("apps/v1", kind, argocd.namespace(), prefix + "-" + name);
  }

  private static ObjectNode secret(AddonSetGitRepository git, String namespace) {
    ObjectNode secret = Json.object().put("apiVersion", "v1").put("kind", "Secret");
    secret
        .putObject("metadata")
        .put("namespace", namespace)
        .put("name", git.secretName())
        .putObject("labels")
        .put("argocd.argoproj.io/secret-type", "repository");
    Base64.Encoder base64 = Base64.getEncoder();
    secret
        .putObject("data")
        .put("type", base64.encodeToString("git".getBytes(UTF_8)))
        .put("url", base64.encodeToString(git.url().getBytes(UTF_8)));
    return secret;
  }
}

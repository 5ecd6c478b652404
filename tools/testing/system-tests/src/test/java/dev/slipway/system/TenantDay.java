package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.stream.Stream;

/** A team deploys, with its own token, to the ExternalCluster that {@link ApplicationDay} made. */
final class TenantDay {
  private static final String CLUSTER =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: ExternalCluster
      metadata: {name: staging}
      spec:
        kubeconfigSecretRef: {name: staging, key: value}
        tenants: [%s]
      """;
  private static final String APPLICATION =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: Application
      metadata: {name: cart, namespace: team-a}
      spec:
        clusterRef: default/staging
        targetNamespace: cart
        source: {inline: [%s]}
      """;
  private static final String SETTINGS =
      "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}";
  private static final String OUTSIDE =
      "{apiVersion: v1, kind: ConfigMap, metadata: {name: theirs, namespace: default}}";

  private final Site site;
  private final String token;

  TenantDay(Site site) {
    this.site = site;
    this.token =
        site.slipway("token", "create", "team", "-n", "team-a", "--role", "admin").ok().strip();
  }

  void deployOnlyWhileListedAndNeverReachTheCredentials() throws IOException {
    site.managementKubectl("create", "namespace", "cart").ok();
    site.managementKubectl(
            "create",
            "clusterrolebinding",
            "too-much",
            "--clusterrole=cluster-admin",
            "--serviceaccount=cart:deployer")
        .ok();
    asTeam("apply", "-f", file(APPLICATION, SETTINGS)).ok();
    awaitReason("NotATenant");

    String tenant = "{namespace: team-a, targetNamespaces: [cart], serviceAccountName: deployer}";
    site.slipway("apply", "-f", file(CLUSTER, tenant)).ok();
    awaitReason("Ready");

    assertThat(site.slipway("tree", "externalcluster", "staging").ok())
        .contains("runs Application team-a/cart");

    Finished diff = asTeam("diff", "-f", file(APPLICATION, OUTSIDE));
    assertThat(diff.out() + diff.err()).contains("only objects inside its target namespaces");
    assertThat(asTeam("kubeconfig", "staging").err()).contains("role");
    assertThat(asTeam("get", "all", "-A", "-o", "name").ok().lines())
        .singleElement()
        .asString()
        .endsWith("/cart");

    site.slipway("apply", "-f", file(CLUSTER, "")).ok();
    awaitReason("NotATenant");
    asTeam("delete", "application", "cart", "-n", "team-a", "--orphan").ok();
    site.managementKubectl("-n", "cart", "get", "configmap", "settings").ok();
  }

  private void awaitReason(String reason) {
    await()
        .atMost(Site.PATIENCE)
        .untilAsserted(
            () ->
                assertThat(
                        asTeam("get", "app/cart", "-n", "team-a", "-o", "json")
                            .json()
                            .findValuesAsText("reason"))
                    .contains(reason));
  }

  private Finished asTeam(String... arguments) {
    return Finished.run(
        Stream.concat(
                Stream.of(Site.PRODUCT.resolve("bin/slipway").toString()), Stream.of(arguments))
            .toList(),
        Map.of("SLIPWAY_URL", site.env("SLIPWAY_URL"), "SLIPWAY_TOKEN", token));
  }

  private String file(String template, String part) throws IOException {
    return Files.writeString(site.folder.resolve("tenant.yaml"), template.formatted(part))
        .toString();
  }
}

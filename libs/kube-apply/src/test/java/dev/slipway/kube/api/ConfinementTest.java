package dev.slipway.kube.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ConfinementTest {
  private final Confinement tenant = Confinement.to(List.of("shop"), "shop", "deployer");

  @Test
  void leavesDiscoveryAndItsOwnNamespacesToRbac() {
    assertThat(
            List.of(
                "/version",
                "/api",
                "/api/v1",
                "/apis",
                "/apis/apps",
                "/apis/apps/v1",
                "/api/v1/namespaces/shop",
                "/api/v1/namespaces/shop/pods?labelSelector=a%2Fb",
                "/apis/apps/v1/namespaces/shop/deployments/web.v2"))
        .allMatch(path -> tenant.refusal(path).isEmpty());
  }

  @Test
  void refusesEveryOtherPath() {
    assertThat(
            List.of(
                "/metrics",
                "/api/v1/secrets",
                "/api/v1/secrets?x=/namespaces/shop",
                "/api/v1/namespaces",
                "/api/v1/nodes/n",
                "/api/v1/namespaces/shop2/pods",
                "/api/v1/watch/namespaces/shop/pods",
                "/api/v1/namespaces/shop/../kube-system/secrets",
                "/api/v1/namespaces/shop/secrets/..",
                "/api/v1/namespaces/shop/%2E%2e/kube-system",
                "/api/v1%2Fsecrets",
                "/api/v1/namespaces/shop/secrets/..%2F..%2Fkube-system",
                "/apis/../metrics"))
        .allMatch(path -> tenant.refusal(path).filter(ApiFailure::forbidden).isPresent());
  }
}

package dev.slipway.common.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KubeconfigsTest {
  private static final String KUBECONFIG =
      """
      current-context: a
      contexts: [{name: a, context: {cluster: c, user: u}}]
      clusters: [{name: c, cluster: {server: "https://127.0.0.1:1"}}]
      users: [{name: u, user: {%s}}]
      """;

  @Test
  void acceptsEmbeddedCredentials() {
    assertThat(
            Json.read(Kubeconfigs.checked(KUBECONFIG.formatted("token: t")), JsonNode.class)
                .at("/users/0/user/token")
                .asText())
        .isEqualTo("t");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "exec: {command: 'true'}",
        "auth-provider: {name: a}",
        "tokenFile: a",
        "client-key: a",
        "Client-Certificate: a"
      })
  void refusesOneThatRunsAProgramOrReadsAFile(String user) {
    assertThatThrownBy(() -> Kubeconfigs.checked(KUBECONFIG.formatted(user)))
        .hasMessageContaining("runs a program or reads a local file");
  }

  @ParameterizedTest
  @CsvSource({"user, as", "user, as-groups", "cluster, proxy-url", "cluster, tls-server-name"})
  void refusesByNameWhatItWouldNotObey(String section, String field) {
    String kubeconfig =
        KUBECONFIG.formatted("").replace(section + ": {", section + ": {" + field + ": x, ");

    assertThatThrownBy(() -> Kubeconfigs.checked(kubeconfig))
        .hasMessage("its %s has %s, which Slipway does not support", section, field);
  }

  @Test
  void refusesOneWithNoServerRatherThanFallBackToADefault() {
    assertThatThrownBy(
            () ->
                Kubeconfigs.checked(
                    KUBECONFIG.formatted("").replace("current-context: a", "current-context: b")))
        .hasMessageContaining("no server");
  }
}

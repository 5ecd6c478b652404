package dev.slipway.gateway.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.model.access.Grant;
import dev.slipway.model.access.Role;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccessFileTest {
  @Test
  void readsTheManualsExample() throws IOException {
    String page =
        Files.readString(
            Path.of(System.getProperty("slipway.checkout"), "docs/operations/access.md"));
    int start = page.indexOf("```yaml") + "```yaml".length();

    AccessFile file = AccessFile.parse(page.substring(start, page.indexOf("```", start)));

    assertThat(file.oidc().grantsOf("oncall@example.com", List.of("shop-team")))
        .containsExactly(
            Grant.of(Role.OPERATOR, "shop", "shop-staging"), Grant.of(Role.VIEWER, "*"));
    assertThat(file.topics()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          topcs: [] | topcs: unknown field; did you mean "topics"?
          topics: [{name: a, role: owner, namespaces: [a]}] | topics[0].role: must be one of viewer, operator, admin
          topics: [{name: a, role: viewer, namespaces: [a]}] | topics[0].role: must be operator or admin
          topics: [{name: a, role: admin}] | topics[0].namespaces: must name a namespace
          topics: [{name: a, role: admin, namespaces: ["team-*"]}] | topics[0].namespaces[0]: must be 1 to 63
          topics: [{name: a, role: admin, namespaces: [a]}, {name: a, role: admin, namespaces: [b]}] | topics[1].name: is given twice
          oidc: {issuer: "http://id.example.com", audience: a} | oidc.issuer: must be an https:// URL
          oidc: {issuer: "https://id.example.com", audience: a, sessionTtl: 169h} | oidc.sessionTtl: must be longer than 0s, and at most 168h
          oidc: {issuer: "https://id.example.com", audience: a, scopes: ["a b"]} | oidc.scopes[0]: must be one word
          oidc: {issuer: "https://id.example.com", audience: a, clientSecret: b} | oidc.clientSecret: unknown field
          oidc: {issuer: "https://id.example.com"} | oidc.audience: is required
          oidc: {issuer: "https://id.example.com", audience: a, bindings: [{role: admin, namespaces: [a]}]} | oidc.bindings[0]: needs users or groups
          """)
  void namesTheFieldThatIsWrong(String text, String fault) {
    assertThatThrownBy(() -> AccessFile.parse(text)).hasMessageContaining(fault);
  }
}

package dev.slipway.gateway.console;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReturnPathTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "/console/hosts",
        "/console?a=b",
        "/console/namespaces/shop/applications/web.v2?q=a%20b&url=https://example.com/./"
      })
  void keepsAPageOfTheConsoleWithItsQuery(String page) {
    assertThat(ReturnPath.of(page).value()).isEqualTo(page);
  }

  @ParameterizedTest
  @NullSource
  @ValueSource(
      strings = {
        "https://example.com/console",
        "//example.com/console",
        "/\\example.com",
        "/console@example.com",
        "/console/..//example.com",
        "/console/%2E%2e/api",
        "/console?a\r\nSet-Cookie: b",
        "javascript:alert(1)",
        "/console/sign-in?next=/console",
        "/console/oidc/start"
      })
  void leadsToTheOverviewFromAnythingElse(String asked) {
    assertThat(ReturnPath.of(asked).value()).isEqualTo("/console");
  }
}

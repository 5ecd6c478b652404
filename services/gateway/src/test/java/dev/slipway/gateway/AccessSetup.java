package dev.slipway.gateway;

import dev.slipway.model.Json;
import dev.slipway.servers.FreePorts;
import io.quarkus.test.common.QuarkusTestResourceLifecycleManager;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Gives the gateway an OIDC issuer, roles for its groups, and a team's spec topic. */
public final class AccessSetup implements QuarkusTestResourceLifecycleManager {
  private static final String FILE =
      """
      oidc:
        issuer: %s
        audience: slipway
        ca: %s
        bindings:
          - {groups: [viewer], role: viewer, namespaces: [team]}
          - {groups: [operator], role: operator, namespaces: [team]}
          - {groups: [admin], role: admin, namespaces: [team]}
          - {groups: [neighbour], role: admin, namespaces: [next-door]}
          - {groups: [platform], role: admin, namespaces: ["*"]}
      topics:
        - {name: shop, role: operator, namespaces: [shop]}
      """;

  private TestOidcIssuer issuer;

  @Override
  public Map<String, String> start() {
    issuer = new TestOidcIssuer();
    Path file = Path.of("target", "access.yaml").toAbsolutePath();
    try {
      Files.writeString(file, FILE.formatted(issuer.url(), Json.text(issuer.ca())));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    // The issuer sends browsers back to the public URL, so the port must be known beforehand.
    int port = FreePorts.next();
    System.setProperty("quarkus.http.test-port", String.valueOf(port));
    return Map.of(
        "slipway.access-file",
        file.toString(),
        "slipway.metrics-token",
        EveryRouteTest.METRICS_TOKEN,
        "slipway.oidc-client-secret",
        TestOidcIssuer.CLIENT_SECRET,
        "slipway.public-url",
        "http://127.0.0.1:" + port);
  }

  @Override
  public void inject(TestInjector injector) {
    injector.injectIntoFields(issuer, new TestInjector.MatchesType(TestOidcIssuer.class));
  }

  @Override
  public void stop() {
    issuer.close();
  }
}

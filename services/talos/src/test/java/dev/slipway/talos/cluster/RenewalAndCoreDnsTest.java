package dev.slipway.talos.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.pki.Credential;
import dev.slipway.talos.Fixtures;
import dev.slipway.talos.credentials.ClientFiles;
import java.time.Clock;
import java.time.Duration;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class RenewalAndCoreDnsTest {
  private static final String DNS = "registry.k8s.io/coredns/coredns:";

  @Test
  void after366DaysTheTalosconfigIsValidAndFromTheSameAuthority() throws Exception {
    Clock later = Clock.offset(Clock.systemUTC(), Duration.ofDays(366));
    String first =
        ClientFiles.talosconfig(
            "edge", Fixtures.BUNDLE, List.of("10.0.0.1"), Optional.empty(), Clock.systemUTC());

    JsonNode renewed =
        context(
            ClientFiles.talosconfig(
                "edge", Fixtures.BUNDLE, List.of("10.0.0.1"), Optional.of(first), later));

    var certificate = Credential.fromPem(pem(renewed, "crt"), pem(renewed, "key")).certificate();
    certificate.checkValidity(Date.from(later.instant()));
    certificate.verify(Fixtures.BUNDLE.talosAuthority().getPublicKey());
    assertThat(renewed.get("ca")).isEqualTo(context(first).get("ca"));
  }

  @Test
  void talosOwnCoreDnsMovesOnlyUpAndAnothersIsLeft() {
    assertThat(CoreImageUpdater.dnsImage("", DNS + "v1.12.4", "v1.12.6"))
        .isEqualTo(DNS + "v1.13.2");
    assertThat(CoreImageUpdater.dnsImage("", DNS + "v1.14.0", "v1.12.6"))
        .isEqualTo(DNS + "v1.14.0");
    assertThat(CoreImageUpdater.dnsImage("", "example.com/dns:v1.1.0", "v1.12.6"))
        .isEqualTo("example.com/dns:v1.1.0");
    assertThat(CoreImageUpdater.dnsImage("example.com/dns:2", DNS + "v1.12.4", "v1.12.6"))
        .isEqualTo("example.com/dns:2");
  }

  private static JsonNode context(String talosconfig) {
    return Fixtures.documents(talosconfig).get(0).at("/contexts/edge");
  }

  private static String pem(JsonNode context, String field) {
    return new String(Base64.getDecoder().decode(context.get(field).asText()), UTF_8);
  }
}

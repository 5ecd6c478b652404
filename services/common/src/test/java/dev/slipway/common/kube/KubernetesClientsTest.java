package dev.slipway.common.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.pki.CertificateAuthority;
import dev.slipway.pki.KeyType;
import dev.slipway.pki.Pem;
import dev.slipway.pki.Subject;
import io.fabric8.kubernetes.client.Config;
import java.time.Clock;
import java.time.Duration;
import java.util.Base64;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.Test;

class KubernetesClientsTest {
  @Test
  void aKubeconfigsAuthorityIsTheOnlyOneTrusted() {
    String pem =
        CertificateAuthority.create(
                Subject.of("ca"), KeyType.P256, Duration.ofDays(1), Clock.systemUTC())
            .certificatePem();
    Config config = Config.empty();
    config.setCaCertData(Base64.getEncoder().encodeToString(pem.getBytes(UTF_8)));

    var trust = (X509TrustManager) KubernetesClients.trustOf(config)[0];

    assertThat(trust.getAcceptedIssuers()).containsExactlyElementsOf(Pem.readCertificates(pem));
  }
}

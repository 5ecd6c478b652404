package dev.slipway.pki;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.security.KeyPair;
import java.security.interfaces.RSAPrivateCrtKey;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.FutureTask;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLServerSocket;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class PkiTest {
  private static final Clock NOW = Clock.systemUTC();
  private static final Duration DAY = Duration.ofDays(1);

  @ParameterizedTest
  @CsvSource({"ED25519,ED25519 PRIVATE KEY", "P256,EC PRIVATE KEY", "RSA_2048,RSA PRIVATE KEY"})
  void writesKeysUnderTalosLabelsAndReadsThemBack(KeyType type, String label) {
    KeyPair keys = type.generate();
    String pem = Pem.write(keys.getPrivate());

    assertThat(pem).startsWith("-----BEGIN " + label + "-----\n");
    assertThat(Pem.write(Pem.readPrivateKey(pem))).isEqualTo(pem);
    assertThat(Pem.write(Pem.readPrivateKey(Pem.writePkcs8(keys.getPrivate())))).isEqualTo(pem);
    assertThat(PrivateKeys.publicKeyOf(Pem.readPrivateKey(pem))).isEqualTo(keys.getPublic());
  }

  @Test
  void anRsaKeyHasItsFullLengthAndPartsThatFitTogether() {
    var key = (RSAPrivateCrtKey) KeyType.RSA_2048.generate().getPrivate();
    BigInteger message = BigInteger.valueOf(42);

    assertThat(key.getModulus().bitLength()).isEqualTo(2048);
    assertThat(key.getPrimeP()).isNotEqualTo(key.getPrimeQ());
    assertThat(
            message.modPow(
                key.getPublicExponent().multiply(key.getPrivateExponent()), key.getModulus()))
        .isEqualTo(message);
    assertThat(key.getCrtCoefficient().multiply(key.getPrimeQ()).mod(key.getPrimeP())).isOne();
  }

  @Test
  void anAuthorityWithAnEmptySubjectLoadsAndIssues() throws Exception {
    var created = CertificateAuthority.create(Subject.EMPTY, KeyType.P256, DAY, NOW);
    var loaded = CertificateAuthority.fromPem(created.certificatePem(), created.keyPem());

    Credential client =
        loaded.issue(CertificateRequest.client(Subject.of("proxy"), KeyType.P256, DAY), NOW);

    assertThat(loaded.credential().certificate().getSubjectX500Principal().getName()).isEmpty();
    Pem.readCertificate(client.certificatePem())
        .verify(created.credential().certificate().getPublicKey());
  }

  @Test
  void aCertificateHoldsWhatWasAskedFor() throws Exception {
    Clock fixed = Clock.fixed(Instant.parse("2030-01-01T00:00:00Z"), ZoneOffset.UTC);
    var request =
        CertificateRequest.server(
            Subject.of("#api,O=x", "ops"), List.of("api.test", "127.0.0.9"), KeyType.P256, DAY);

    Credential issued = authority(KeyType.P256).issue(request, fixed);

    assertThat(issued.certificate().getSubjectX500Principal().getName())
        .isEqualTo("CN=\\#api\\,O\\=x,O=ops");
    assertThat(issued.certificate().getSubjectAlternativeNames())
        .containsExactly(List.of(2, "api.test"), List.of(7, "127.0.0.9"));
    assertThat(issued.certificate().getExtendedKeyUsage()).containsExactly("1.3.6.1.5.5.7.3.1");
    assertThat(issued.expiresAt()).isEqualTo("2030-01-02T00:00:00Z");
  }

  @ParameterizedTest
  @EnumSource(names = {"ED25519", "P256", "RSA_2048"})
  void mutualTlsAcceptsOnlyClientsOfTheSameAuthority(KeyType type) throws Exception {
    CertificateAuthority authority = authority(type);
    String trusted = authority.certificatePem();
    var serverRequest = CertificateRequest.server(Subject.of("s"), List.of("127.0.0.1"), type, DAY);
    var clientRequest = CertificateRequest.client(Subject.organization("os:admin"), type, DAY);
    SSLContext server = Tls.context(trusted, authority.issue(serverRequest, NOW));
    SSLContext friend = Tls.context(trusted, authority.issue(clientRequest, NOW));
    SSLContext stranger = Tls.context(trusted, authority(type).issue(clientRequest, NOW));

    assertThat(clientSeenBy(server, friend)).isEqualTo("O=os:admin");
    assertThatThrownBy(() -> clientSeenBy(server, stranger)).isInstanceOf(IOException.class);
  }

  @Test
  void refusesAKeyOfAnotherCertificate() {
    String certificate = authority(KeyType.P256).certificatePem();
    String key = authority(KeyType.P256).keyPem();

    assertThatThrownBy(() -> CertificateAuthority.fromPem(certificate, key))
        .hasMessage("The private key does not belong to the certificate");
  }

  @Test
  void neitherTextNorErrorsShowAKey() {
    CertificateAuthority authority = authority(KeyType.ED25519);
    String damaged = authority.keyPem().replace("ED25519", "EC");

    assertThat(authority.toString()).matches(".*Credential\\[O=talos, until [-0-9T:Z]+]]");
    assertThatThrownBy(() -> Pem.readPrivateKey(damaged))
        .hasMessage("The EC PRIVATE KEY block is not a valid key")
        .hasNoCause();
  }

  private static CertificateAuthority authority(KeyType type) {
    return CertificateAuthority.create(Subject.organization("talos"), type, DAY, NOW);
  }

  private static String clientSeenBy(SSLContext server, SSLContext client) throws Exception {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (var listener =
        (SSLServerSocket) server.getServerSocketFactory().createServerSocket(0, 1, loopback)) {
      listener.setNeedClientAuth(true);
      FutureTask<Integer> dial =
          new FutureTask<>(
              () -> {
                try (var socket =
                    client.getSocketFactory().createSocket(loopback, listener.getLocalPort())) {
                  return socket.getInputStream().read();
                }
              });
      new Thread(dial).start();
      try (var accepted = (SSLSocket) listener.accept()) {
        accepted.startHandshake();
        return accepted.getSession().getPeerPrincipal().getName();
      }
    }
  }
}

package dev.slipway.servers;

import dev.slipway.pki.CertificateAuthority;
import dev.slipway.pki.CertificateRequest;
import dev.slipway.pki.Credential;
import dev.slipway.pki.KeyType;
import dev.slipway.pki.Pem;
import dev.slipway.pki.Subject;
import java.time.Clock;
import java.time.Duration;
import java.util.List;

/** A certificate for 127.0.0.1 and no other name, from an authority of its own. */
public record ServerIdentity(String authorityPem, Credential credential) {
  private static final Duration LIFETIME = Duration.ofDays(1);

  public static ServerIdentity generate() {
    Clock clock = Clock.systemUTC();
    var authority =
        CertificateAuthority.create(Subject.of("authority"), KeyType.P256, LIFETIME, clock);
    var request =
        CertificateRequest.server(
            Subject.of("server"), List.of("127.0.0.1"), KeyType.P256, LIFETIME);
    return new ServerIdentity(authority.certificatePem(), authority.issue(request, clock));
  }

  /**
   * The key and the certificate in one text. The key is PKCS #8, the only form that Kafka reads.
   */
  public String pem() {
    return Pem.writePkcs8(credential.key()) + credential.certificatePem();
  }
}

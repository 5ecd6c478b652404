package dev.slipway.servers.kubernetes;

import dev.slipway.pki.CertificateAuthority;
import dev.slipway.pki.CertificateRequest;
import dev.slipway.pki.Credential;
import dev.slipway.pki.KeyType;
import dev.slipway.pki.Pem;
import dev.slipway.pki.PkiException;
import dev.slipway.pki.Subject;
import dev.slipway.servers.Digest;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.ServerException;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The three secrets that make a Kubernetes cluster the same cluster after a restart. */
public record ClusterKeys(
    CertificateAuthority authority, CertificateAuthority aggregator, PrivateKey serviceAccount) {
  static final Duration LIFETIME = Duration.ofDays(3650);

  public static ClusterKeys generate() {
    return new ClusterKeys(
        newAuthority("kubernetes"),
        newAuthority("front-proxy"),
        KeyType.P256.generate().getPrivate());
  }

  /** Reads the keys from a file, which is made on first use. */
  public static ClusterKeys keptIn(Path file) {
    Optional<String> stored = PrivateFiles.read(file);
    if (stored.isEmpty()) {
      ClusterKeys keys = generate();
      PrivateFiles.writeDurably(file, keys.toText());
      return keys;
    }
    String[] blocks = stored.get().split("\n\n", -1);
    if (blocks.length != 3) {
      throw new ServerException(file + " is damaged. Delete it to get new keys.");
    }
    try {
      return new ClusterKeys(
          CertificateAuthority.fromPem(blocks[0], blocks[0]),
          CertificateAuthority.fromPem(blocks[1], blocks[1]),
          Pem.readPrivateKey(blocks[2]));
    } catch (PkiException e) {
      throw new ServerException(file + " is damaged. Delete it to get new keys.", e);
    }
  }

  /** Issues a certificate for a user in the given groups. */
  public Credential user(String name, String... groups) {
    return authority.issue(
        CertificateRequest.client(Subject.of(name, groups), KeyType.P256, LIFETIME),
        Clock.systemUTC());
  }

  String digest() {
    return Digest.of(List.of(toText()));
  }

  @Override
  public String toString() {
    return "ClusterKeys[" + authority + "]";
  }

  private String toText() {
    return String.join(
        "\n",
        authority.certificatePem() + authority.keyPem(),
        aggregator.certificatePem() + aggregator.keyPem(),
        Pem.write(serviceAccount));
  }

  private static CertificateAuthority newAuthority(String name) {
    return CertificateAuthority.create(Subject.of(name), KeyType.P256, LIFETIME, Clock.systemUTC());
  }
}

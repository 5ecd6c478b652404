package dev.slipway.talos.credentials;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Digests;
import dev.slipway.model.Json;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import dev.slipway.model.yaml.YamlWriter;
import dev.slipway.pki.CertificateAuthority;
import dev.slipway.pki.KeyType;
import dev.slipway.pki.Pem;
import dev.slipway.pki.PkiException;
import dev.slipway.pki.Subject;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The keys and tokens of one cluster, in the form of {@code talosctl gen secrets}. */
public final class SecretsBundle {
  /** The key of a bundle in a Secret. */
  public static final String KEY = "secrets.yaml";

  /** The key under which the record of the bootstrap stands beside it. */
  public static final String BOOTSTRAP_KEY = "bootstrap";

  private static final Duration AUTHORITY_LIFETIME = Duration.ofDays(3650);
  private static final String TOKEN_LETTERS = "0123456789abcdefghijklmnopqrstuvwxyz";
  private static final SecureRandom RANDOM = new SecureRandom();

  /** The values of a bundle. Certificates and keys are base64 of PEM. */
  public enum Part {
    CLUSTER_ID("/cluster/id"),
    CLUSTER_SECRET("/cluster/secret"),
    BOOTSTRAP_TOKEN("/secrets/bootstraptoken"),
    SECRETBOX_SECRET("/secrets/secretboxencryptionsecret"),
    TRUSTD_TOKEN("/trustdinfo/token"),
    ETCD_CERTIFICATE("/certs/etcd/crt"),
    ETCD_KEY("/certs/etcd/key"),
    KUBERNETES_CERTIFICATE("/certs/k8s/crt"),
    KUBERNETES_KEY("/certs/k8s/key"),
    AGGREGATOR_CERTIFICATE("/certs/k8saggregator/crt"),
    AGGREGATOR_KEY("/certs/k8saggregator/key"),
    SERVICE_ACCOUNT_KEY("/certs/k8sserviceaccount/key"),
    OS_CERTIFICATE("/certs/os/crt"),
    OS_KEY("/certs/os/key");

    private final String pointer;

    Part(String pointer) {
      this.pointer = pointer;
    }
  }

  private final JsonNode content;
  private final CertificateAuthority os;
  private final CertificateAuthority kubernetes;

  private SecretsBundle(JsonNode content) {
    this.content = content;
    for (Part part : Part.values()) {
      if (get(part).isEmpty()) {
        throw new IllegalArgumentException("it has no " + part.pointer);
      }
    }
    this.os = authority(Part.OS_CERTIFICATE, Part.OS_KEY);
    this.kubernetes = authority(Part.KUBERNETES_CERTIFICATE, Part.KUBERNETES_KEY);
  }

  /**
   * Makes a new bundle. The RSA key for service accounts is passed in, since making one takes
   * seconds.
   */
  public static SecretsBundle generate(PrivateKey serviceAccountKey, Clock clock) {
    ObjectNode bundle = Json.object();
    bundle
        .putObject("cluster")
        .put("id", Base64.getUrlEncoder().encodeToString(randomBytes()))
        .put("secret", Base64.getEncoder().encodeToString(randomBytes()));
    bundle
        .putObject("secrets")
        .put("bootstraptoken", token())
        .put("secretboxencryptionsecret", Base64.getEncoder().encodeToString(randomBytes()));
    bundle.putObject("trustdinfo").put("token", token());
    ObjectNode certs = bundle.putObject("certs");
    certs.set("etcd", newAuthority(Subject.organization("etcd"), KeyType.P256, clock));
    certs.set("k8s", newAuthority(Subject.organization("kubernetes"), KeyType.P256, clock));
    certs.set("k8saggregator", newAuthority(Subject.EMPTY, KeyType.P256, clock));
    certs
        .putObject("k8sserviceaccount")
        .put("key", EncodedPem.encode(Pem.write(serviceAccountKey)));
    certs.set("os", newAuthority(Subject.organization("talos"), KeyType.ED25519, clock));
    return new SecretsBundle(bundle);
  }

  /**
   * Reads a bundle.
   *
   * @throws IllegalArgumentException saying what is wrong with it, without quoting it
   */
  public static SecretsBundle parse(String yaml) {
    return new SecretsBundle(firstDocument(yaml, "it"));
  }

  /** Reads YAML that holds keys, so its error names the line and quotes nothing. */
  static JsonNode firstDocument(String yaml, String subject) {
    try {
      return Documents.read(yaml).stream().findFirst().map(Document::content).orElse(Json.object());
    } catch (UnreadableText e) {
      throw new IllegalArgumentException(subject + " is not valid YAML, at line " + e.line());
    }
  }

  /**
   * Reads the bundle among a Secret's values: the one under {@code secrets.yaml}, or under {@code
   * bundle} as Cluster API names it, or the only one.
   *
   * @throws IllegalArgumentException saying what is wrong, without quoting it
   */
  public static SecretsBundle among(Map<String, String> values) {
    List<String> keys = values.keySet().stream().filter(key -> !key.equals(BOOTSTRAP_KEY)).toList();
    return Stream.concat(
            Stream.of(KEY, "bundle"), keys.size() == 1 ? keys.stream() : Stream.empty())
        .flatMap(key -> Stream.ofNullable(values.get(key)))
        .findFirst()
        .map(SecretsBundle::parse)
        .orElseThrow(() -> new IllegalArgumentException("it has no key " + KEY));
  }

  public String get(Part part) {
    return content.at(part.pointer).asText();
  }

  public String yaml() {
    return YamlWriter.write(content);
  }

  /** Tells this bundle from any other, and gives none of it away. */
  public String fingerprint() {
    return Digests.of(Arrays.stream(Part.values()).map(this::get).toList());
  }

  /** The CA that nodes' certificates come from. */
  public X509Certificate talosAuthority() {
    return os.credential().certificate();
  }

  CertificateAuthority os() {
    return os;
  }

  CertificateAuthority kubernetes() {
    return kubernetes;
  }

  private CertificateAuthority authority(Part certificate, Part key) {
    try {
      return CertificateAuthority.fromPem(
          EncodedPem.decode(get(certificate)), EncodedPem.decode(get(key)));
    } catch (PkiException | IllegalArgumentException e) {
      throw new IllegalArgumentException(
          certificate.pointer + " and " + key.pointer + " are not a CA and its key");
    }
  }

  private static ObjectNode newAuthority(Subject subject, KeyType type, Clock clock) {
    CertificateAuthority authority =
        CertificateAuthority.create(subject, type, AUTHORITY_LIFETIME, clock);
    return Json.object()
        .put("crt", EncodedPem.encode(authority.certificatePem()))
        .put("key", EncodedPem.encode(authority.keyPem()));
  }

  private static byte[] randomBytes() {
    byte[] bytes = new byte[32];
    RANDOM.nextBytes(bytes);
    return bytes;
  }

  private static String token() {
    return letters(6) + "." + letters(16);
  }

  private static String letters(int count) {
    return RANDOM
        .ints(count, 0, TOKEN_LETTERS.length())
        .mapToObj(i -> TOKEN_LETTERS.substring(i, i + 1))
        .collect(joining());
  }
}

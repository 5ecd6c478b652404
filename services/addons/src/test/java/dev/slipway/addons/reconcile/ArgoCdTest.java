package dev.slipway.addons.reconcile;

import static dev.slipway.addons.reconcile.SharedCluster.client;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.common.kube.ManagementCluster;
import io.fabric8.kubernetes.api.model.Secret;
import java.io.IOException;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.sshd.common.config.keys.KeyUtils;
import org.apache.sshd.common.config.keys.PublicKeyEntry;
import org.apache.sshd.common.keyprovider.KeyPairProvider;
import org.apache.sshd.server.SshServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The git server is a real SSH server on loopback, on a port that is not 22. */
class ArgoCdTest extends AddonSetTestBase {
  private static final String MAP = "argocd-ssh-known-hosts-cm";
  private static final String ARGOCD =
      "argocd: {version: 9.1.0, values: {crds: {install: false}, redisSecretInit: {enabled: false}}, gitRepository: {url: '%s', sshKeySecretRef: {name: key, key: identity}%s}}";

  private static final String WITHOUT_REPOSITORY =
      "argocd: {version: 9.1.0, values: {crds: {install: false}, redisSecretInit: {enabled: false}}}";

  private static List<KeyPair> firstKeys;

  private SshServer server;
  private volatile List<KeyPair> keys;
  private String url;

  @BeforeAll
  static void makeKeys() throws GeneralSecurityException {
    firstKeys =
        List.of(
            KeyUtils.generateKeyPair("ssh-ed25519", 256),
            KeyUtils.generateKeyPair("ecdsa-sha2-nistp256", 256),
            KeyUtils.generateKeyPair("ssh-rsa", 2048));
  }

  @BeforeEach
  void startTheGitServer() throws IOException {
    keys = firstKeys;
    server = SshServer.setUpDefaultServer();
    server.setHost("127.0.0.1");
    KeyPairProvider current = session -> keys;
    server.setKeyPairProvider(current);
    server.start();
    url = "ssh://git@127.0.0.1:" + server.getPort() + "/acme/gitops.git";
    client
        .resource(
            Files.readString(SharedCluster.EXAMPLES.resolve("argo-cd/templates/applications.yaml"))
                .replaceAll("\\{\\{.*}}", ""))
        .serverSideApply();
    addons.createNamespace();
    addons.putSecret("key", Map.of("identity", "first private key"));
  }

  @AfterEach
  void stopTheGitServer() throws IOException {
    server.stop(true);
  }

  @Test
  void addsOneEntryForEachKeyTypeOfAnotherPortAndKeepsThoseThatWereThereHoweverOftenItRuns()
      throws Exception {
    List<String> before = installAsAPersonWithAnotherHost();

    addons.wantWith(ARGOCD.formatted(url, "")).runningUntil("Ready");
    addons.restart();
    addons.sync();

    assertThat(knownHosts())
        .containsExactlyInAnyOrderElementsOf(
            Stream.concat(before.stream(), entries().stream()).toList());
    assertThat(addons.calls()).containsExactly("upgrade argocd");
    assertThat(addons.details().pinnedHostKeys())
        .hasSize(3)
        .contains("ssh-ed25519 " + KeyUtils.getFingerPrint(keys.get(0).getPublic()));

    addons.wantWith(WITHOUT_REPOSITORY).runningUntil("Ready");
    assertThat(knownHosts()).containsExactlyElementsOf(before);
  }

  @Test
  void keepsTheKnownHostsOfAnAdoptedArgoCdThatIsGivenNoRepository() throws IOException {
    List<String> before = installAsAPersonWithAnotherHost();
    assertThat(addons.preview(WITHOUT_REPOSITORY))
        .containsExactly(
            "argocd update: upgrade with other values for configs.ssh.extraHosts",
            "argocd-ssh-known-hosts-cm update");

    addons.wantWith(WITHOUT_REPOSITORY).until("WaitingForObjects").sync();

    assertThat(knownHosts()).containsExactlyElementsOf(before);
  }

  @Test
  void passesOnARotatedKeyAndReportsAChangedHostKeyWithoutTrustingIt() throws Exception {
    addons.wantWith(ARGOCD.formatted(url, "")).runningUntil("Ready");
    assertThat(addons.calls()).containsExactly("install argocd");
    assertThat(repository().getMetadata().getLabels())
        .containsEntry("argocd.argoproj.io/secret-type", "repository");
    assertThat(
            Stream.of("type", "url", "sshPrivateKey")
                .map(key -> ManagementCluster.value(repository(), key).orElseThrow()))
        .containsExactly("git", url, "first private key");

    addons.putSecret("key", Map.of("identity", "second private key"));
    addons.until(() -> addons.result().contains("gitops-repo updated"));
    assertThat(ManagementCluster.value(repository(), "sshPrivateKey"))
        .contains("second private key");
    assertThat(addons.stored() + addons.report)
        .doesNotContain("private key", repository().getData().get("sshPrivateKey"));

    List<String> pinned = entries();
    keys = List.of(KeyUtils.generateKeyPair("ssh-ed25519", 256));
    addons.sync().until("HostKeyChanged");
    assertThat(addons.message()).contains(KeyUtils.getFingerPrint(keys.get(0).getPublic()));
    assertThat(knownHosts()).containsAll(pinned).doesNotContainAnyElementsOf(entries());

    addons
        .wantWith(ARGOCD.formatted(url, ", knownHosts: '" + entries().get(0) + "'"))
        .runningUntil("Ready");
    assertThat(knownHosts()).containsAll(entries()).doesNotContainAnyElementsOf(pinned);
  }

  @Test
  void installsArgoCdWhileTheGitServerIsAwayAndHoldsOnlyTheRepository() throws IOException {
    server.stop(true);

    addons
        .wantWith(ARGOCD.formatted(url, ""))
        .until(
            () -> {
              AddonSetFixture.rollOut(addons.namespace);
              return !addons.results.isEmpty();
            });

    assertThat(addons.report.readiness().reason()).isEqualTo("HostKeyUnavailable");
    assertThat(addons.result()).contains("argocd created", "gitops-repo dependency-failed");
  }

  private List<String> installAsAPersonWithAnotherHost() throws IOException {
    addons.runHelm(
        "install",
        "argocd",
        SharedCluster.EXAMPLES.resolve("argo-cd").toString(),
        "--set=crds.install=false,redisSecretInit.enabled=false");
    List<String> before = new ArrayList<>(knownHosts());
    before.add("other.example.com " + PublicKeyEntry.toString(keys.get(0).getPublic()));
    client
        .configMaps()
        .inNamespace(addons.namespace)
        .withName(MAP)
        .edit(map -> map.edit().addToData("ssh_known_hosts", String.join("\n", before)).build());
    return before;
  }

  private List<String> entries() {
    return keys.stream()
        .map(
            key ->
                "[127.0.0.1]:" + server.getPort() + " " + PublicKeyEntry.toString(key.getPublic()))
        .toList();
  }

  private List<String> knownHosts() {
    return addons.data(MAP).get("ssh_known_hosts").lines().toList();
  }

  private Secret repository() {
    return client.secrets().inNamespace(addons.namespace).withName("gitops-repo").get();
  }
}

package dev.slipway.reconciler.render;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.process.Limit;
import dev.slipway.reconciler.render.manifest.Manifest;
import dev.slipway.reconciler.source.SourceLimits;
import java.io.ByteArrayOutputStream;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PublicKey;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.sshd.common.config.keys.KeyUtils;
import org.apache.sshd.common.config.keys.PublicKeyEntry;
import org.apache.sshd.common.config.keys.writer.openssh.OpenSSHKeyPairResourceWriter;
import org.apache.sshd.common.keyprovider.KeyPairProvider;
import org.apache.sshd.server.SshServer;
import org.eclipse.jgit.api.Git;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GitSourceTest extends SourceFixture {
  @Test
  void resolvesHeadBranchesTagsAndCommits() throws Exception {
    String first = repository.write("a.yaml", OBJECT.formatted("a")).commit();
    tag("v1");
    try (Git git = repository.open()) {
      git.branchCreate().setName("team/old").call();
    }
    assertThat(render(at("null")).revision()).isEqualTo(first);
    String second = repository.write("b.yaml", OBJECT.formatted("b")).commit();

    assertThat(Stream.of("null", "main").map(name -> render(at(name)).revision()))
        .containsOnly(second);
    assertThat(
            Stream.of("v1", "team/old", first, first.substring(0, 8))
                .map(name -> render(at("'" + name + "'")).revision()))
        .containsOnly(first);
    assertThat(render(at("main"), first).manifests()).hasSize(1);
    assertFault(at("mian")).contains("no branch, tag or commit mian");
    assertFault(at("'" + "0".repeat(40) + "'")).contains("no branch, tag or commit");
  }

  @Test
  void aRangeFollowsTheNewestTagInIt() throws Exception {
    for (String tag : List.of("v1.2.0", "v1.10.0", "1.9.3", "v1.11.0-rc.1", "v2.0.0", "latest")) {
      repository.write("a.yaml", OBJECT.formatted("at-" + tag)).commit();
      tag(tag);
    }
    Map.of(
            "^1.0.0", "v1.10.0",
            "1.x", "v1.10.0",
            "v1.9.x", "1.9.3",
            "~1.2", "v1.2.0",
            ">=1.0.0 <1.10.0", "1.9.3",
            ">= v1.0, < v1.10", "1.9.3",
            ">=1.11.0-0 <2.0.0", "v1.11.0-rc.1",
            "1.2.* || 1.9.*", "1.9.3",
            "*", "v2.0.0")
        .forEach(
            (range, tag) ->
                assertThat(names(at("'" + range + "'"))).as(range).containsExactly("at-" + tag));
    assertFault(at("'^3'")).contains("no tag in the range ^3");
    assertFault(at("'my branch'")).contains("no tag in the range");
  }

  @Test
  void aThousandApplicationsShareOneFetchAndOneRendering() throws Exception {
    repository.write("a.yaml", OBJECT.formatted("a")).commit();
    try (WebServer server = new WebServer(false)) {
      server.serve("/my shop.git", repository);
      ApplicationSpec spec = spec("git: {url: '" + server.url() + "/my shop.git'}");
      Supplier<CompletableFuture<Rendering>> ask =
          () ->
              sources.render(
                  Kinds.APPLICATION.key(namespace, "a"),
                  spec,
                  access(),
                  ChartInstallState.NONE,
                  null);
      server.gate = new CompletableFuture<>();
      CompletableFuture<Rendering> earlier = ask.get();
      await().until(() -> server.fetches.get() == 1);
      List<SourceFollower> followers =
          IntStream.range(0, 1000)
              .mapToObj(
                  n ->
                      sources.follow(
                          Kinds.APPLICATION.key("team-" + n, "a"),
                          () -> ChartInstallState.NONE,
                          () -> {},
                          any -> {}))
              .toList();
      followers.forEach(follower -> follower.read(spec, SourceFixture::access, false));
      server.gate.complete(null);
      earlier.join();

      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () ->
                  followers.stream()
                      .noneMatch(each -> each.read(spec, SourceFixture::access, false).fetching()));
      assertThat(server.fetches).hasValue(2);
      List<Manifest> shared = ask.get().join().manifests();
      assertThat(followers)
          .allMatch(
              each ->
                  each.read(spec, SourceFixture::access, false).rendering().manifests() == shared);
    }
  }

  @Test
  void httpsNeedsTheSecretsPasswordAndAuthority() throws Exception {
    String commit = repository.write("a.yaml", OBJECT.formatted("a")).commit();
    try (WebServer server = new WebServer(true)) {
      server.serve("/shop.git", repository);
      String anonymous = "git: {url: '" + server.url() + "/shop.git'}";
      String source = anonymous.replace("}", ", secretRef: {name: login}}");
      assertFault(source).contains("The Secret login of spec.source.git.secretRef does not exist");
      secret("login", Map.of("username", "deploy", "password", WebServer.PASSWORD));
      assertFault(source).contains("Cannot fetch", "certification path");
      secret("login", Map.of("ca.crt", server.login("").get("ca.crt")));
      assertFault(source).contains("asks for a username and password");
      secret("login", server.login("hunter2"));
      assertFault(source).contains("not authorized").doesNotContain("hunter2");
      secret("login", server.login(WebServer.PASSWORD));
      assertThat(names(source)).containsExactly("a");

      // The commit is in the cache now, and still out of reach for others.
      assertThatThrownBy(() -> render(anonymous, commit)).hasMessageContaining("Cannot fetch");
      namespace += "-other";
      secret("login", server.login("guess"));
      assertThatThrownBy(() -> render(source, commit)).hasMessageContaining("not authorized");
    }
  }

  @ParameterizedTest
  @CsvSource({"ssh-ed25519, 256", "ssh-rsa, 2048"})
  void sshNeedsTheIdentityAndAKnownHostKey(String type, int bits) throws Exception {
    repository.write("a.yaml", OBJECT.formatted("a")).commit();
    KeyPair host = keyPair(type, bits);
    KeyPair user = keyPair(type, bits);
    KeyPair stranger = KeyUtils.generateKeyPair("ecdsa-sha2-nistp256", 256);
    try (SshServer server = SshServer.setUpDefaultServer()) {
      server.setHost("127.0.0.1");
      server.setKeyPairProvider(KeyPairProvider.wrap(host));
      server.setPublickeyAuthenticator(
          (name, key, session) -> KeyUtils.compareKeys(key, user.getPublic()));
      server.setCommandFactory((channel, command) -> new UploadPackCommand(repository));
      server.start();
      String source =
          "git: {url: 'ssh://git@127.0.0.1:%d/shop.git', secretRef: {name: key}}"
              .formatted(server.getPort());
      String known = knownHost(server.getPort(), host.getPublic());

      secret("key", Map.of("identity", identity(user)));
      assertFault(source).contains("has no key known_hosts");
      for (String wrong :
          List.of(
              knownHost(server.getPort(), stranger.getPublic()),
              knownHost(1, host.getPublic()),
              known + "@revoked " + known)) {
        secret("key", Map.of("identity", identity(user), "known_hosts", wrong));
        assertFault(source).contains("host key is not in the Secret's known_hosts");
      }
      secret("key", Map.of("identity", "hunter2", "known_hosts", known));
      assertFault(source).contains("has no private key under identity").doesNotContain("hunter2");
      secret("key", Map.of("identity", identity(stranger), "known_hosts", known));
      assertFault(source).contains("Cannot log in");
      secret("key", Map.of("identity", identity(user), "known_hosts", "# the server\n" + known));
      assertThat(names(source)).containsExactly("a");

      limit(Map.of(Limit.GIT_REFS_BYTES, "100"));
      assertFault(source).contains(Limit.GIT_REFS_BYTES.setting());
      limit(Map.of(Limit.GIT_FETCH_TIME, "1s"));
      server.setCommandFactory(
          (channel, command) ->
              new UploadPackCommand(repository) {
                @Override
                public void run() {}
              });
      assertFault(source).contains(Limit.GIT_FETCH_TIME.setting());
    }
  }

  @Test
  void aMissingRepositoryIsNamed() {
    assertFault("git: {url: '" + folder.resolve("none").toUri() + "'}")
        .contains("none: there is no git repository");
  }

  @Test
  void fileSourcesNeedPermission() {
    sources.close();
    sources = sources(false, SourceLimits.DEFAULT);
    assertFault(at("main")).contains("SLIPWAY_ALLOW_FILE_SOURCES");
    assertFault("helm: {repository: 'file:///charts', chart: web}")
        .contains("SLIPWAY_ALLOW_FILE_SOURCES");
  }

  private String at(String revision) {
    return "git: {url: '%s', revision: %s}".formatted(repository.url(), revision);
  }

  private void tag(String name) throws Exception {
    try (Git git = repository.open()) {
      git.tag().setName(name).setAnnotated(true).setSigned(false).setMessage(name).call();
    }
  }

  // Bouncy Castle, which SSHD would pick, takes seconds for an RSA key.
  private static KeyPair keyPair(String type, int bits) throws GeneralSecurityException {
    if (!type.equals("ssh-rsa")) {
      return KeyUtils.generateKeyPair(type, bits);
    }
    KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA", "SunRsaSign");
    generator.initialize(bits);
    return generator.generateKeyPair();
  }

  private static String knownHost(int port, PublicKey key) {
    return "[127.0.0.1]:" + port + " " + PublicKeyEntry.toString(key) + "\n";
  }

  private static String identity(KeyPair keys) throws Exception {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    OpenSSHKeyPairResourceWriter.INSTANCE.writePrivateKey(keys, "test", null, out);
    return out.toString(UTF_8);
  }
}

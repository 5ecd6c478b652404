package dev.slipway.reconciler.git;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.slipway.reconciler.manifest.Manifest;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.eclipse.jgit.api.Git;
import org.eclipse.jgit.transport.PacketLineOut;
import org.eclipse.jgit.transport.RefAdvertiser.PacketLineOutRefAdvertiser;
import org.eclipse.jgit.transport.UploadPack;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GitRepositoryTest {
  private static final String OBJECT = "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}}";

  @TempDir Path folder;
  private TestRepository remote;
  private GitRepositories repositories;

  @BeforeEach
  void open() {
    remote = new TestRepository(folder.resolve("my repo 100%"));
    repositories = new GitRepositories(folder.resolve("cache"), true);
  }

  @AfterEach
  void close() {
    repositories.close();
  }

  @Test
  void resolvesHeadBranchesTagsAndCommits() throws Exception {
    String first = remote.write("a.yaml", OBJECT.formatted("a")).commit();
    try (Git git = remote.open()) {
      git.tag().setName("v1").setAnnotated(true).setSigned(false).setMessage("One").call();
      git.branchCreate().setName("team/old").call();
    }
    GitRepository copy = repositories.open(remote.url().replace("%20", " "));
    assertThat(copy.resolve(fetch(copy), null)).isEqualTo(first);
    String second = remote.write("b.yaml", OBJECT.formatted("b")).commit();
    Fetch fetch = fetch(copy);

    assertThat(Stream.of(null, "main").map(name -> copy.resolve(fetch, name))).containsOnly(second);
    assertThat(
            Stream.of("v1", "team/old", first, first.substring(0, 8))
                .map(name -> copy.resolve(fetch, name)))
        .containsOnly(first);
    assertThatThrownBy(() -> copy.resolve(fetch, "mian"))
        .hasMessageContaining("no branch, tag or commit mian");
    assertThatThrownBy(() -> copy.resolve(fetch, "0".repeat(40)))
        .hasMessageContaining("no branch, tag or commit");
    assertThatThrownBy(() -> copy.resolve(fetch, ">=1.0.0"))
        .hasMessageContaining("not implemented yet");
  }

  @Test
  void followsHeadOverHttp() throws Exception {
    remote.write("a.yaml", OBJECT.formatted("a")).commit();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    try (Git git = remote.open()) {
      serve(server, "/my shop.git", git);
      GitRepository copy =
          repositories.open("http://127.0.0.1:" + server.getAddress().getPort() + "/my shop.git");
      assertThat(fetch(copy).failure()).isNull();
      String newest = remote.write("b.yaml", OBJECT.formatted("b")).commit();
      assertThat(copy.resolve(fetch(copy), null)).isEqualTo(newest);
    } finally {
      server.stop(0);
    }
  }

  @Test
  void readsManifestsAndLinksInsideTheRepositoryAndNothingElse() throws Exception {
    remote
        .write("my app/a.yaml", OBJECT.formatted("a"))
        .write(
            "my app/deep/b.json",
            "{\"apiVersion\":\"v1\",\"kind\":\"ConfigMap\",\"metadata\":{\"name\":\"b\"}}")
        .write("my app/.ci/build.yaml", "steps: []")
        .write("my app/README.md", "Hello")
        .write("common/c.yaml", OBJECT.formatted("c"));
    Files.createSymbolicLink(remote.folder().resolve("my app/c.yaml"), Path.of("../common/c.yaml"));
    assertThat(read("./my app/"))
        .extracting(Manifest::name)
        .containsExactlyInAnyOrder("a", "b", "c");
  }

  @Test
  void aLinkOutOfTheRepositoryIsAnError() throws Exception {
    Files.writeString(folder.resolve("outside.yaml"), OBJECT.formatted("a"));
    Files.createSymbolicLink(remote.folder().resolve("a.yaml"), Path.of("../outside.yaml"));
    assertThatThrownBy(() -> read(".")).hasMessageContaining("a.yaml is a symbolic link");
  }

  @ParameterizedTest
  @CsvSource({
    "deploy/a.yaml, deplyo, The path deplyo does not exist",
    "deploy/kustomization.yaml, deploy, deploy/kustomization.yaml is a kustomization",
    "deploy/web/Chart.yaml, deploy, deploy/web/Chart.yaml is a Helm chart"
  })
  void aPathThatIsNoPlainTreeIsAnError(String file, String path, String message) throws Exception {
    remote.write(file, OBJECT.formatted("a"));
    assertThatThrownBy(() -> read(path)).hasMessageContaining(message);
  }

  @Test
  void aMissingRepositoryIsNamed() throws Exception {
    GitRepository copy = repositories.open(folder.resolve("none").toUri().toString());
    Fetch fetch = fetch(copy);
    assertThatThrownBy(() -> copy.resolve(fetch, null))
        .hasMessageContaining("none: there is no git repository");
  }

  @Test
  void fileSourcesNeedPermission() {
    try (GitRepositories strict = new GitRepositories(folder.resolve("cache"), false)) {
      assertThatThrownBy(() -> strict.open(remote.url()))
          .hasMessageContaining("only under slipway up");
    }
  }

  private List<Manifest> read(String path) throws Exception {
    remote.commit();
    GitRepository copy = repositories.open(remote.url());
    return copy.read(copy.resolve(fetch(copy), null), path);
  }

  private static Fetch fetch(GitRepository copy) throws InterruptedException {
    CountDownLatch done = new CountDownLatch(1);
    copy.fetchSince(System.nanoTime(), done::countDown);
    assertThat(done.await(30, TimeUnit.SECONDS)).isTrue();
    return copy.latest().orElseThrow();
  }

  /** Git's smart HTTP protocol, version 2. */
  private static void serve(HttpServer server, String path, Git git) {
    server.createContext(
        path,
        exchange -> {
          boolean listing = exchange.getRequestMethod().equals("GET");
          String type = "application/x-git-upload-pack-" + (listing ? "advertisement" : "result");
          exchange.getResponseHeaders().add("Content-Type", type);
          exchange.sendResponseHeaders(200, 0);
          try (UploadPack pack = new UploadPack(git.getRepository());
              OutputStream out = exchange.getResponseBody()) {
            pack.setBiDirectionalPipe(false);
            pack.setExtraParameters(List.of("version=2"));
            if (listing) {
              pack.sendAdvertisedRefs(new PacketLineOutRefAdvertiser(new PacketLineOut(out)));
            } else {
              boolean zipped = exchange.getRequestHeaders().containsKey("Content-Encoding");
              InputStream in = exchange.getRequestBody();
              pack.upload(zipped ? new GZIPInputStream(in) : in, out, null);
            }
          }
        });
    server.start();
  }
}

package dev.slipway.reconciler.render;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.process.Limit;
import dev.slipway.reconciler.render.manifest.Manifest;
import dev.slipway.reconciler.source.git.TestRepository;
import java.util.Map;
import org.eclipse.jgit.api.Git;
import org.eclipse.jgit.dircache.DirCacheEditor;
import org.eclipse.jgit.dircache.DirCacheEntry;
import org.eclipse.jgit.lib.FileMode;
import org.eclipse.jgit.lib.ObjectId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a commit refers to on other servers: submodules, remote bases and remote files. */
class RemoteReferencesTest extends SourceFixture {
  @ParameterizedTest
  @CsvSource({
    "https://git.example.com/acme/lib/config/default?ref=v1, https://git.example.com/acme/lib, /config/default, v1",
    "git::https://git.example.com/a/b/lib//config?timeout=9&ref=rel%2F1, https://git.example.com/a/b/lib, config, rel/1",
    "ssh://git@git.example.com:2222/a/b/lib.git/config, ssh://git@git.example.com:2222/a/b/lib.git, /config,",
    "git@git.example.com:acme/lib/config?version=v2, git@git.example.com:acme/lib, /config, v2",
    "https://git.example.com/a/b/_git/lib/config, https://git.example.com/a/b/_git/lib, /config,"
  })
  void splitsARemoteBaseAsKustomizeDoes(
      String reference, String url, String path, String revision) {
    assertThat(RemoteUrls.base(reference)).contains(new RemoteUrls.Base(url, path, revision));
  }

  @ParameterizedTest
  @CsvSource({
    "https://git.example.com/acme/shop.git, ../lib.git, https://git.example.com/acme/lib.git",
    "git@git.example.com:acme/shop, ../../other/lib, git@git.example.com:other/lib",
    "https://git.example.com/acme/shop, git@git.example.com:acme/lib, https://git.example.com/acme/lib",
    "https://git.example.com/acme/shop, git@git.example.org:acme/lib, git@git.example.org:acme/lib"
  })
  void findsARepositoryFromTheOneThatNamesIt(String parent, String reference, String url) {
    assertThat(RemoteUrls.resolve(parent, reference)).isEqualTo(url);
  }

  @Test
  void aSubmoduleIsReadAtItsPinnedCommitWithTheSourcesLogin() throws Exception {
    TestRepository library = new TestRepository(folder.resolve("library"));
    String pinned = library.write("base/a.yaml", OBJECT.formatted("pinned")).commit();
    library.write("base/a.yaml", OBJECT.formatted("later")).commit();
    repository.write("own.yaml", OBJECT.formatted("own"));
    addSubmodule("../library.git", pinned);

    try (WebServer server = new WebServer(true)) {
      server.serve("/acme/shop.git", repository);
      server.serve("/acme/library.git", library);
      secret("login", server.login(WebServer.PASSWORD));
      String source =
          "git: {url: '" + server.url() + "/acme/shop.git', secretRef: {name: login}, path: %s}";

      assertThat(names(source.formatted("own.yaml"))).containsExactly("own");
      assertThat(server.fetches).hasValue(1);
      assertThat(names(source.formatted("."))).containsExactlyInAnyOrder("own", "pinned");
      assertThat(names(source.formatted("vendor/library/base"))).containsExactly("pinned");

      addSubmodule(library.url(), pinned);
      assertFault(source.formatted(".")).contains("must not be a file:// URL");
    }
  }

  @Test
  void aRemoteBaseGetsOnlyTheLoginThatIsMeantForItsServer() throws Exception {
    TestRepository library = new TestRepository(folder.resolve("library"));
    String first =
        library
            .write("base/kustomization.yaml", "resources: [../a.yaml]")
            .write("a.yaml", OBJECT.formatted("first"))
            .commit();
    try (WebServer own = new WebServer(true);
        WebServer other = new WebServer(true)) {
      own.serve("/acme/shop.git", repository);
      other.serve("/acme/library", library);
      other.serve("/acme/b.yaml", "text/plain", OBJECT.formatted("file").getBytes(UTF_8));
      secret("own", own.login(WebServer.PASSWORD));
      secret("other", other.login(WebServer.PASSWORD));
      String base = other.url() + "/acme/library/base?ref=";
      repository
          .write(
              "kustomization.yaml",
              "{namePrefix: my-, resources: ['%smain', '%s/acme/b.yaml']}"
                  .formatted(base, other.url()))
          .commit();
      String source =
          "git: {url: '"
              + own.url()
              + "/acme/shop.git', secretRef: {name: own}, remotes: [{url: '"
              + other.url()
              + "/%s', secretRef: {name: other}}]}";

      assertFault(source.formatted("ac")).contains("Cannot fetch " + other.url());
      Rendering before = render(source.formatted("acme"));
      assertThat(before.manifests())
          .extracting(Manifest::name)
          .containsExactlyInAnyOrder("my-first", "my-file");

      library.write("a.yaml", OBJECT.formatted("second")).commit();
      assertThat(names(source.formatted("acme"))).contains("my-second");
      repository.write("kustomization.yaml", "resources: ['" + base + first + "']").commit();
      assertThat(names(source.formatted("acme"))).containsExactly("first");
    }
  }

  @Test
  void aRemoteFileHasLimitsAndIsNeverQuoted() throws Exception {
    limit(Map.of(Limit.CHART_BYTES, "1000"));
    try (WebServer server = new WebServer(false)) {
      server.serve("/private.json", "application/json", "{\"token\": \"hunter2\"}".getBytes(UTF_8));
      server.serve("/large.yaml", "text/plain", new byte[2000]);
      Map<String, String> faults =
          Map.of(
              "private.json?key=hunter2",
              "does not hold Kubernetes objects",
              "large.yaml",
              "SLIPWAY_LIMITS_CHART_BYTES",
              "gone.yaml?key=hunter2",
              "HTTP status 404");
      for (var fault : faults.entrySet()) {
        repository.write(
            "kustomization.yaml", "resources: ['" + server.url() + "/" + fault.getKey() + "']");
        assertFault(git("")).contains(fault.getValue()).doesNotContain("hunter2");
      }
    }
  }

  private void addSubmodule(String url, String commit) throws Exception {
    repository.write(
        ".gitmodules", "[submodule \"lib\"]\r\n\tpath = vendor/library\r\n\turl = " + url + "\r\n");
    try (Git git = repository.open()) {
      git.add().addFilepattern(".").call();
      DirCacheEditor index = git.getRepository().lockDirCache().editor();
      index.add(
          new DirCacheEditor.PathEdit("vendor/library") {
            @Override
            public void apply(DirCacheEntry entry) {
              entry.setFileMode(FileMode.GITLINK);
              entry.setObjectId(ObjectId.fromString(commit));
            }
          });
      index.commit();
      git.commit().setSign(false).setMessage("Pin the library").call();
    }
  }
}

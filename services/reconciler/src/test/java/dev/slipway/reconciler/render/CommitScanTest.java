package dev.slipway.reconciler.render;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.reconciler.render.manifest.Manifest;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CommitScanTest extends SourceFixture {
  private final Map<ResourceKey, SourceFollower> followers = new HashMap<>();
  private final Map<String, CommitScan.Subject> subjects = new HashMap<>();

  @Test
  void aCommitWakesOnlyThoseThatReadWhatItChanged() throws Exception {
    repository
        .write("plain/a.yaml", OBJECT.formatted("a"))
        .write("other/b.yaml", OBJECT.formatted("b"))
        .write("base/c.yaml", OBJECT.formatted("c"))
        .write("overlay/kustomization.yaml", "resources: [../base/c.yaml]")
        .write("broken/d.yaml", "{")
        .commit();
    Stream.of("plain", "other", "overlay", "broken").forEach(this::follow);

    repository.write("plain/new.yaml", OBJECT.formatted("new")).commit();
    assertThat(scan()).containsExactlyInAnyOrder("plain", "broken");
    awaitObjects("plain", "a", "new");

    repository.write("base/c.yaml", OBJECT.formatted("renamed")).commit();
    assertThat(scan()).containsExactlyInAnyOrder("overlay", "broken");
    awaitObjects("overlay", "renamed");
  }

  @Test
  void afterATakeoverThoseWhoseFolderChangedGoFirst() throws Exception {
    String synced =
        repository
            .write("a/a.yaml", OBJECT.formatted("a"))
            .write("b/b.yaml", OBJECT.formatted("b"))
            .commit();
    Stream.of("a", "b").forEach(path -> add(path, synced));
    repository.write("b/b.yaml", OBJECT.formatted("renamed")).commit();

    assertThat(scan()).containsExactly("b");
  }

  @Test
  void aFetchThatFailsWakesAll() throws Exception {
    repository.write("a/a.yaml", OBJECT.formatted("a")).commit();
    follow("a");
    Files.move(repository.folder(), folder.resolve("away"));

    assertThat(scan()).containsExactly("a");
    await().untilAsserted(() -> assertThat(read("a").obstacle()).isNotNull());
  }

  @Test
  void aPollWithoutNewsCostsOneRun() throws Exception {
    repository.write("a.yaml", OBJECT.formatted("a")).commit();
    ApplicationSpec spec =
        spec("git: {url: '%s'}".formatted(repository.url()), "sync: {interval: 1s}");
    Semaphore wakeUps = new Semaphore(0);
    SourceFollower follower =
        sources.follow(
            Kinds.APPLICATION.key(namespace, "a"),
            () -> ChartInstallState.NONE,
            wakeUps::release,
            any -> {});
    Supplier<SourceFollower.SourceStatus> run =
        () -> follower.read(spec, SourceFixture::access, false);
    await()
        .until(
            () -> {
              wakeUps.drainPermits();
              return run.get().recheck().equals(Duration.ofSeconds(2));
            });

    await().until(wakeUps::tryAcquire);
    String commit = repository.write("a.yaml", OBJECT.formatted("b")).commit();
    // The run that the quiet poll has asked for starts the next one.
    assertThat(run.get().recheck()).isEqualTo(Duration.ofSeconds(2));

    await().until(wakeUps::tryAcquire);
    assertThat(run.get().rendering().revision()).isEqualTo(commit);
  }

  private ResourceKey add(String path, String revision) {
    ResourceKey key = Kinds.APPLICATION.key(namespace, path);
    subjects.put(
        path,
        new CommitScan.Subject(
            key,
            spec(
                "git: {url: '%s', path: %s}".formatted(repository.url(), path),
                "sync: {interval: 1h}"),
            revision));
    return key;
  }

  private void follow(String path) {
    ResourceKey key = add(path, null);
    followers.put(key, sources.follow(key, () -> ChartInstallState.NONE, () -> {}, any -> {}));
    await().until(() -> !read(path).fetching());
  }

  private SourceFollower.SourceStatus read(String path) {
    CommitScan.Subject subject = subjects.get(path);
    return followers.get(subject.key()).read(subject.spec(), SourceFixture::access, false);
  }

  private void awaitObjects(String path, String... names) {
    await()
        .untilAsserted(
            () ->
                assertThat(read(path).rendering().manifests())
                    .extracting(Manifest::name)
                    .containsExactlyInAnyOrder(names));
  }

  private List<String> scan() {
    List<String> woken = new CopyOnWriteArrayList<>();
    sources
        .scan(
            subjects.values().stream(),
            key -> Optional.ofNullable(followers.get(key)),
            key -> woken.add(key.name()))
        .join();
    return woken;
  }
}

package dev.slipway.addons.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One process starts the four operations in each of two sets, and gets SIGKILL. */
class KillTest extends AddonSetTestBase {
  private static final List<String> RELEASES = List.of("in", "up", "back", "out");
  private static final List<String> OPERATIONS =
      List.of("Installing", "Upgrading", "RollingBack", "Uninstalling");
  private static final String UP = "name: up, values: {hook: pre-upgrade}";
  private static final String BACK = "name: back, values: {hook: pre-rollback}";
  private static final String OUT = "name: out, values: {hook: pre-delete}";

  @Test
  void everyOperationConvergesWhetherHelmOutlivesTheServiceOrDiesWithIt(@TempDir Path folder)
      throws IOException {
    try (AddonSetFixture bothKilled = new AddonSetFixture(folder)) {
      prepare(addons);
      prepare(bothKilled);
      Process service =
          ReconcilerProcess.start(folder.resolve("log"), List.of(addons.home, bothKilled.home));
      List<ProcessHandle> helms = service.children().toList();
      try {
        assertThat(helms).hasSize(8);
        RELEASES.forEach(addons::awaitHook);
        RELEASES.forEach(bothKilled::awaitHook);
        assertThat(service.destroyForcibly().onExit().join().exitValue()).isEqualTo(128 + 9);

        assertThat(runFolders(addons)).hasSize(4);
        addons.takeBack();
        assertThat(convergeAndListNewCalls(addons)).isEmpty();

        bothKilled.takeBack();
        RELEASES.forEach(bothKilled::killHelmAtHook);
        assertThat(convergeAndListNewCalls(bothKilled))
            .containsExactlyInAnyOrder(
                "install in", "rollback up", "upgrade up", "rollback back", "uninstall out");
      } finally {
        service.destroyForcibly();
        helms.forEach(ProcessHandle::destroyForcibly);
      }
    }
  }

  /** Leaves the set one run short of an install, an upgrade, a rollback and an uninstall. */
  private static void prepare(AddonSetFixture set) throws IOException {
    set.want(UP, BACK, OUT).until("Ready");
    set.want(UP, "name: back, values: {hook: post-upgrade, extras: [bad]}", OUT)
        .killHelmAtHook("back");
    set.declare(
        "",
        "name: in, values: {hook: pre-install}",
        "name: up, values: {hook: pre-upgrade, greeting: new}",
        BACK);
    set.handOver();
  }

  private static List<String> convergeAndListNewCalls(AddonSetFixture set) throws IOException {
    int before = set.calls().size();
    set.reconcile();
    for (int i = 0; i < RELEASES.size(); i++) {
      String release = RELEASES.get(i);
      String operation = OPERATIONS.get(i);
      set.until(() -> set.status(release).reason().equals(operation)).completeHook(release);
    }

    assertThat(set.until("Ready").result())
        .containsExactlyInAnyOrder("in created", "up updated", "back updated", "out deleted");
    assertThat(set.configMaps()).containsExactly("back", "in", "up");
    assertThat(set.data("up")).containsEntry("greeting", "new");
    assertThat(set.history("back")).startsWith("superseded").endsWith("deployed");
    assertThat(set.history("out")).isEmpty();
    assertThat(runFolders(set)).as("folders that hold a kubeconfig").isEmpty();
    return set.calls().stream().skip(before).toList();
  }

  private static List<Path> runFolders(AddonSetFixture set) throws IOException {
    try (Stream<Path> folders = Files.list(set.home.resolve("runs"))) {
      return folders.toList();
    }
  }
}

package dev.slipway.servers.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProcessFolderTest {
  private static final Duration LIMIT = Duration.ofSeconds(30);

  @TempDir Path temp;
  private ProcessFolder processes;

  private record Script(String name, Launch launch, Path readyFile) implements Server {
    @Override
    public boolean answers() {
      return Files.exists(readyFile);
    }
  }

  @BeforeEach
  void useAFolderWithASpace() {
    processes = new ProcessFolder(temp.resolve("a folder"));
  }

  @AfterEach
  void stopEverything() {
    ProcessFolder.stopAllUnder(temp);
  }

  @Test
  void adoptsOnlyAProcessThatWasStartedTheSameWay() throws Exception {
    Launch launch = shell("exec sleep 60");
    ChildProcess child = processes.start("a", launch);
    ProcessFolder later = new ProcessFolder(processes.root());

    assertThat(Files.readAllLines(record("a")).get(0)).isEqualTo("" + child.id().pid());
    assertThat(later.adopt("a", launch).map(ChildProcess::id)).contains(child.id());
    assertThat(later.adopt("a", launch.withRevision("2"))).isEmpty();
  }

  @Test
  void leavesAStrangerThatHasTheRecordedPid() throws Exception {
    ProcessId stranger = processes.start("stranger", shell("exec sleep 60")).id();
    List<String> stale = new ArrayList<>(Files.readAllLines(record("stranger")));
    stale.set(1, stale.get(1) + "0");
    Files.write(record("stale"), stale);

    assertThat(processes.find("stale")).isEmpty();
    processes.stop("stale");

    assertThat(stranger.isAlive()).isTrue();
  }

  @Test
  void aCopyOfAFolderDoesNotOwnItsProcessesButAMovedFolderDoes() throws Exception {
    ProcessId id = processes.start("a", shell("exec sleep 60")).id();
    Files.copy(record("a"), Files.createDirectories(temp.resolve("copy/run")).resolve("a.pid"));
    Files.move(processes.root(), temp.resolve("moved"));

    assertThat(new ProcessFolder(temp.resolve("copy")).find("a")).isEmpty();
    assertThat(new ProcessFolder(temp.resolve("moved")).find("a")).contains(id);
  }

  @Test
  void killsAProcessThatIgnoresTheSignalAndItsChildren() {
    Launch stubborn =
        shell("trap '' TERM; sleep 60 & echo $!; wait")
            .withStop(new StopPolicy(StopPolicy.Signal.TERM, Duration.ofMillis(100)));
    ProcessId parent = processes.start("a", stubborn).id();
    String pid = await().until(() -> processes.log("a").tail(1), line -> !line.isEmpty());
    ProcessId child = ProcessId.of(Long.parseLong(pid)).orElseThrow();

    processes.stop("a");

    assertThat(List.of(parent, child)).noneMatch(ProcessId::isAlive);
    assertThat(record("a")).doesNotExist();
  }

  @Test
  void aFailedRunShowsTheEndOfItsLog() {
    assertThatThrownBy(() -> processes.run("job", shell("cat; exit 3"), "the input", LIMIT))
        .hasMessageContainingAll("job failed with exit status 3", "the input");
  }

  @Test
  void restartsAServerThatWasKilled() {
    try (SupervisedServer kept =
        SupervisedServer.start(processes, script("a", "touch a; exec sleep 60"))) {
      kept.awaitReady(LIMIT);
      ProcessId first = processes.find("a").orElseThrow();

      first.kill();

      kept.awaitReady(LIMIT);
      assertThat(processes.find("a").orElseThrow()).isNotEqualTo(first);
    }
    assertThat(processes.find("a")).isEmpty();
  }

  @Test
  void aServerThatKeepsDyingIsReportedAndHoldsBackThoseThatNeedIt() {
    List<String> failing = new CopyOnWriteArrayList<>();
    SupervisedServer.Listener listener =
        new SupervisedServer.Listener() {
          @Override
          public void keepsFailing(String name, String explanation) {
            failing.add(name);
          }
        };
    Server broken = script("store", "echo no room; exit 7");
    Server client = script("client", "touch client; exec sleep 60");

    try (var store = SupervisedServer.start(processes, broken, List.of(), listener);
        var waiting = SupervisedServer.start(processes, client, List.of(store), listener)) {
      assertThatThrownBy(() -> waiting.awaitReady(LIMIT))
          .hasMessageContainingAll("store exited with status 7", "no room");
      await().untilAsserted(() -> assertThat(failing).containsOnly("store"));
      assertThat(temp.resolve("client")).doesNotExist();
    }
  }

  @Test
  void theBackOffDoublesUpToTenSeconds() {
    assertThat(List.of(0, 1, 2, 6, 1000).stream().map(n -> SupervisedServer.backOff(n).toMillis()))
        .containsExactly(250L, 500L, 1000L, 10_000L, 10_000L);
  }

  @Test
  void aLargeLogIsCutWhileItsWriterGoesOn() {
    String flood = "head -c " + (LogFile.LIMIT_BYTES + 1) + " /dev/zero; touch a";
    String thenWrite = "while :; do echo more; sleep 0.1; done";
    Path log = processes.log("a").path();

    try (var kept = SupervisedServer.start(processes, script("a", flood + "; " + thenWrite))) {
      kept.awaitReady(LIMIT);
      await().until(() -> Files.size(log) < 10_000 && processes.log("a").tail(1).equals("more"));
    }

    assertThat(Path.of(log + ".1")).hasSize(LogFile.LIMIT_BYTES);
  }

  private Server script(String name, String text) {
    return new Script(name, shell(text), temp.resolve(name));
  }

  private Launch shell(String text) {
    return Launch.of(List.of("/bin/sh", "-c", text), temp);
  }

  private Path record(String name) {
    return processes.root().resolve("run").resolve(name + ".pid");
  }
}

package dev.slipway.bench.reconciler;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.bench.harness.BenchSettings;
import dev.slipway.bench.harness.GitFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/** Creates git repositories and syncs them, counting the writes and CPU time that it takes. */
record SyncDriver(
    ReconcilerProcess reconciler,
    TargetApiServer target,
    ApplicationsApi applications,
    BenchSettings settings) {

  /** What something took, and how many writes the API server counted meanwhile. */
  record Measured<T>(T value, long writes, Duration processorTime) {}

  /** With the setting {@code profile=FOLDER}, it leaves a flight recording of this name there. */
  <T> Measured<T> measure(String name, Callable<T> work) throws Exception {
    String profiles = settings.text("profile", "");
    if (!profiles.isEmpty()) {
      Path file = Files.createDirectories(Path.of(profiles)).resolve(name + ".jfr");
      reconciler.jcmd("JFR.start name=bench settings=profile filename=" + file.toAbsolutePath());
    }
    long writes = target.writes();
    Duration before = reconciler.processorTime();
    T value = work.call();
    Duration used = reconciler.processorTime().minus(before);
    if (!profiles.isEmpty()) {
      reconciler.jcmd("JFR.stop name=bench");
    }
    return new Measured<>(value, target.writes() - writes, used);
  }

  Path repository(SampleWorkload workload) throws IOException {
    return reconciler.scratch("git-" + workload.namespace());
  }

  /** Syncs a new repository as one Application, which has the namespace's name. */
  Measured<Duration> syncAsOne(SampleWorkload workload) throws Exception {
    String name = workload.namespace();
    return create(workload, List.of(ApplicationsApi.of(name, repository(workload), name, name)));
  }

  /** Syncs a new repository as one Application for each service. */
  Measured<Duration> syncAsMany(SampleWorkload workload) throws Exception {
    Path repository = repository(workload);
    String namespace = workload.namespace();
    return create(
        workload,
        IntStream.range(0, workload.services())
            .mapToObj(SampleWorkload::name)
            .map(
                name ->
                    ApplicationsApi.of(
                        namespace + "-" + name, repository, namespace + "/" + name, namespace))
            .toList());
  }

  /** The lower bound for a sync: the time of a client that only sends the objects. */
  Duration timeBareClient(SampleWorkload workload) {
    target.createNamespace(workload);
    return target.apply(workload.items(), settings.number("concurrency", TargetApiServer.AT_ONCE));
  }

  /** Files for kubectl, whose namespace exists. */
  Path filesOf(SampleWorkload workload) throws IOException {
    target.createNamespace(workload);
    return workload.writeUnder(reconciler.scratch("kubectl"));
  }

  void commit(SampleWorkload workload) throws IOException, InterruptedException {
    new GitFolder(repository(workload)).commitAll();
  }

  private Measured<Duration> create(SampleWorkload workload, List<ObjectNode> documents)
      throws Exception {
    target.createNamespace(workload);
    workload.writeUnder(repository(workload));
    GitFolder git = GitFolder.init(repository(workload));
    git.commitAll();
    git.pack();
    Measured<Duration> sync = measure(workload.namespace(), () -> applications.create(documents));
    if (sync.writes() < workload.objects()) {
      throw new IllegalStateException(
          "Ready after " + sync.writes() + " writes, for " + workload.objects() + " objects");
    }
    return sync;
  }
}

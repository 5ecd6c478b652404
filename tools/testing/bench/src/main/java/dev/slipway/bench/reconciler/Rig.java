package dev.slipway.bench.reconciler;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.bench.Commands;
import dev.slipway.bench.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Slipway, the API server that it is measured on, and the steps that the rows share. */
record Rig(Product product, Target target, Applications applications, Settings settings) {

  /** What something took, and how many writes the API server counted meanwhile. */
  record Measured<T>(T value, long writes, Duration processorTime) {}

  /** With the setting {@code profile=FOLDER}, it leaves a flight recording of this name there. */
  <T> Measured<T> measure(String name, Callable<T> work) throws Exception {
    String profiles = settings.text("profile", "");
    if (!profiles.isEmpty()) {
      Path file = Files.createDirectories(Path.of(profiles)).resolve(name + ".jfr");
      product.jcmd("JFR.start name=bench settings=profile filename=" + file.toAbsolutePath());
    }
    long writes = target.writes();
    Duration before = product.processorTime();
    T value = work.call();
    Duration used = product.processorTime().minus(before);
    if (!profiles.isEmpty()) {
      product.jcmd("JFR.stop name=bench");
    }
    return new Measured<>(value, target.writes() - writes, used);
  }

  Path repository(Workload workload) throws IOException {
    return product.scratch("git-" + workload.namespace());
  }

  /** Syncs a new repository as one Application, which has the namespace's name. */
  Measured<Duration> syncAsOne(Workload workload) throws Exception {
    String name = workload.namespace();
    return create(workload, List.of(Applications.of(name, repository(workload), name, name)));
  }

  /** Syncs a new repository as one Application for each service. */
  Measured<Duration> syncAsMany(Workload workload) throws Exception {
    Path repository = repository(workload);
    String namespace = workload.namespace();
    return create(
        workload,
        IntStream.range(0, workload.services())
            .mapToObj(Workload::name)
            .map(
                name ->
                    Applications.of(
                        namespace + "-" + name, repository, namespace + "/" + name, namespace))
            .toList());
  }

  /** The time that a client needs which does nothing but send. */
  Duration ceiling(Workload workload) {
    target.createNamespace(workload);
    return target.applyBare(workload, settings.number("concurrency", 32));
  }

  /** Files for kubectl, whose namespace exists. */
  Path filesOf(Workload workload) throws IOException {
    target.createNamespace(workload);
    return workload.writeUnder(product.scratch("kubectl"));
  }

  void commit(Workload workload) throws IOException, InterruptedException {
    git(workload, "add", "--all");
    git(workload, "commit", "--quiet", "--message=Declare the services");
  }

  private Measured<Duration> create(Workload workload, List<ObjectNode> documents)
      throws Exception {
    target.createNamespace(workload);
    workload.writeUnder(repository(workload));
    git(workload, "init", "--quiet");
    commit(workload);
    // As a git server keeps it.
    git(workload, "repack", "-a", "-d", "--quiet");
    Measured<Duration> sync = measure(workload.namespace(), () -> applications.create(documents));
    if (sync.writes() < workload.objects()) {
      throw new IllegalStateException(
          "Ready after " + sync.writes() + " writes, for " + workload.objects() + " objects");
    }
    return sync;
  }

  private void git(Workload workload, String... arguments)
      throws IOException, InterruptedException {
    git(repository(workload), arguments);
  }

  static String git(Path repository, String... arguments) throws IOException, InterruptedException {
    Stream<String> git =
        Stream.of(
            "git",
            "-C",
            repository.toString(),
            "-c",
            "user.name=Benchmark",
            "-c",
            "user.email=benchmark@example.com",
            "-c",
            "commit.gpgsign=false",
            "-c",
            "gc.auto=0");
    return Commands.run(Stream.concat(git, Stream.of(arguments)).toArray(String[]::new));
  }
}

package dev.slipway.bench.peers;

import dev.slipway.bench.harness.BenchSettings;
import dev.slipway.bench.reconciler.SampleWorkload;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The benchmark's settings, which docs/reference/performance.md explains. */
record PeerSettings(
    List<PeerRow> rows,
    List<PeerTool> tools,
    Path product,
    String crds,
    int objects,
    int applications,
    int neighbours,
    int commits,
    int edits,
    int restarts,
    int warmUp,
    Duration driftInterval,
    Duration quiet,
    Duration settle,
    Duration limit,
    boolean fresh) {

  static PeerSettings of(BenchSettings given) {
    return new PeerSettings(
        chosen(given, "rows", PeerRow.values(), PeerRow::id),
        chosen(given, "tools", PeerTool.values(), PeerTool::id),
        given.product(),
        given.text("crds", ""),
        given.number("objects", 5000),
        given.number("applications", 1000),
        given.number("neighbours", 200),
        given.number("commits", 5),
        given.number("edits", 200),
        given.number("restarts", 3),
        given.number("warmUp", 200),
        Duration.ofSeconds(given.number("driftSeconds", 60)),
        Duration.ofSeconds(given.number("quietSeconds", 3)),
        Duration.ofSeconds(given.number("settleSeconds", 120)),
        Duration.ofSeconds(given.number("limitSeconds", 1800)),
        !given.text("fresh", "true").equals("false"));
  }

  SampleWorkload workload(PeerRow row) {
    String namespace = row.base().id();
    return switch (row) {
      case FIRST -> SampleWorkload.ofObjects(namespace, objects);
      case PLAIN, RESTART, KUSTOMIZE, HELM -> new SampleWorkload(namespace, applications);
      case COMMIT -> new SampleWorkload(namespace, neighbours);
      case DRIFT -> new SampleWorkload(namespace, edits);
    };
  }

  SampleWorkload warmUpWorkload() {
    return SampleWorkload.ofObjects("warm-up", warmUp);
  }

  String title(PeerRow row) {
    return switch (row) {
      case FIRST -> "First sync of " + workload(row).objects() + " objects";
      case PLAIN, KUSTOMIZE, HELM -> applications + " Applications, " + row.id();
      case COMMIT ->
          "A commit to one of %d Applications, median of %d".formatted(neighbours, commits);
      case DRIFT -> "Drift to healed, p99 of " + edits;
      case RESTART ->
          "Restart with %d Applications, median of %d".formatted(applications, restarts);
    };
  }

  private static <T> List<T> chosen(
      BenchSettings given, String name, T[] choices, Function<T, String> id) {
    List<String> ids = given.someOf(name, Stream.of(choices).map(id).toList());
    return Stream.of(choices).filter(choice -> ids.contains(id.apply(choice))).toList();
  }
}

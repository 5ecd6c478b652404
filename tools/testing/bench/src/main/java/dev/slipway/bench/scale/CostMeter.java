package dev.slipway.bench.scale;

import static java.util.stream.Collectors.joining;

import dev.slipway.bench.harness.ResultTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Times a piece of work, and tells on standard error which process used the cores meanwhile. With a
 * folder for profiles, it leaves flight recordings and histograms of the heap there.
 */
record CostMeter(SplitServices services, Optional<Path> profiles) {
  private static final List<String> BUSY_SERVICES =
      List.of("gateway", "inventory", "talos", "reconciler", "promotion");

  /** Something to measure. */
  interface Work {
    void run() throws Exception;
  }

  /** The elapsed time, and each process's CPU time. */
  record Cost(Duration time, Map<String, Duration> processorTimes) {
    Duration of(String process) {
      return processorTimes.getOrDefault(process, Duration.ZERO);
    }

    Duration ofServices() {
      return SplitServices.SERVICES.stream().map(this::of).reduce(Duration.ZERO, Duration::plus);
    }
  }

  Cost measure(String name, Work work) throws Exception {
    for (String service : recorded()) {
      services.jcmd(
          service,
          "JFR.start name=bench settings=profile filename="
              + profiles.orElseThrow().resolve(name + "-" + service + ".jfr"));
    }
    Map<String, Duration> before = services.processorTimes();
    long start = System.nanoTime();
    work.run();
    Duration time = Duration.ofNanos(System.nanoTime() - start);
    Map<String, Duration> used = new TreeMap<>(services.processorTimes());
    used.replaceAll((process, total) -> total.minus(before.getOrDefault(process, Duration.ZERO)));
    System.err.println(
        name
            + " took "
            + ResultTable.time(time)
            + "; processor time: "
            + used.entrySet().stream()
                .map(each -> each.getKey() + " " + ResultTable.time(each.getValue()))
                .collect(joining(", ")));
    for (String service : recorded()) {
      services.jcmd(service, "JFR.stop name=bench");
    }
    return new Cost(time, used);
  }

  /** The heap of each service that a full collection leaves, in MiB. */
  Map<String, Double> liveHeaps() throws IOException, InterruptedException {
    Map<String, Double> heaps = new LinkedHashMap<>();
    for (String service : SplitServices.SERVICES) {
      String histogram = services.histogram(service);
      heaps.put(service, SplitServices.mebibytesIn(histogram));
      if (profiles.isPresent()) {
        Files.writeString(profiles.get().resolve("heap-" + service + ".txt"), histogram);
      }
    }
    return heaps;
  }

  private List<String> recorded() {
    return profiles.isPresent() ? BUSY_SERVICES : List.of();
  }
}

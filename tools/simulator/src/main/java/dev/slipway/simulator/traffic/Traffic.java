package dev.slipway.simulator.traffic;

import dev.slipway.servers.PrivateFiles;
import dev.slipway.simulator.work.Json;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** Keeps the traffic rules, and writes the metrics that follow from them. */
public final class Traffic {
  private record History(List<Requests.Change> changes) {}

  private final Path file;
  private final Clock clock;
  private volatile List<Requests.Change> history;

  public Traffic(Path dir, Clock clock) {
    this.file = dir.resolve("traffic.json");
    this.clock = clock;
    this.history = Json.load(file, History.class).map(History::changes).orElse(List.of());
  }

  /** Applies a rule from now on, also to Pods that do not exist yet. */
  public synchronized void set(TrafficRule rule) {
    List<Requests.Change> longer =
        Stream.concat(history.stream(), Stream.of(new Requests.Change(clock.instant(), rule)))
            .toList();
    PrivateFiles.write(file, Json.write(new History(longer)));
    history = longer;
  }

  /** Returns the Pods' metrics in Prometheus' text format. */
  public synchronized String metrics(List<ServingPod> pods) {
    Instant now = clock.instant();
    StringBuilder counters = new StringBuilder("# TYPE http_requests_total counter\n");
    StringBuilder histogram = new StringBuilder("# TYPE http_request_duration_seconds histogram\n");
    for (ServingPod pod : pods) {
      Requests requests = Requests.of(pod, history, now);
      // Kubernetes names hold nothing that a label value would have to escape.
      String labels =
          "namespace=\""
              + pod.namespace()
              + "\",pod=\""
              + pod.name()
              + "\",node=\""
              + pod.node()
              + "\"";
      long count = requests.succeeded() + requests.failed();
      sample(counters, "http_requests_total", labels + ",code=\"200\"", requests.succeeded());
      // As in most client libraries, a series exists only from its first request.
      if (requests.failed() > 0) {
        sample(counters, "http_requests_total", labels + ",code=\"500\"", requests.failed());
      }
      for (int i = 0; i < Requests.BUCKETS.size(); i++) {
        sample(
            histogram,
            "http_request_duration_seconds_bucket",
            labels + ",le=\"" + Requests.BUCKETS.get(i) + "\"",
            requests.within().get(i));
      }
      sample(histogram, "http_request_duration_seconds_bucket", labels + ",le=\"+Inf\"", count);
      sample(histogram, "http_request_duration_seconds_sum", labels, requests.seconds());
      sample(histogram, "http_request_duration_seconds_count", labels, count);
    }
    return counters.append(histogram).toString();
  }

  private static void sample(StringBuilder text, String name, String labels, Number value) {
    text.append(name).append('{').append(labels).append("} ").append(value).append('\n');
  }
}

package dev.slipway.simulator.traffic;

import static java.util.stream.Collectors.joining;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/** One scrape, in Prometheus' text format. A later sample of a series replaces an earlier one. */
final class MetricsText {
  static final String CPU = "node_cpu_seconds_total";
  private static final String COUNTER = "http_requests_total";
  private static final String HISTOGRAM = "http_request_duration_seconds";

  private final Map<String, Map<String, Number>> families = new LinkedHashMap<>();

  void add(TrafficSource source, RequestCounters requests) {
    // Kubernetes names hold nothing that a label value would have to escape.
    String node = "node=\"" + source.node().name() + "\"";
    String labels =
        source instanceof TrafficSource.Pod pod
            ? "namespace=\"" + pod.namespace() + "\",pod=\"" + pod.name() + "\"," + node
            : node;
    long succeeded = (long) requests.succeeded();
    long failed = (long) requests.failed();
    Map<String, Number> counters = family(COUNTER, "counter");
    counters.put(series(COUNTER, labels + ",code=\"200\""), succeeded);
    // As in most client libraries, a series exists only from its first request.
    if (failed > 0) {
      counters.put(series(COUNTER, labels + ",code=\"500\""), failed);
    }

    long count = succeeded + failed;
    Map<String, Number> histogram = family(HISTOGRAM, "histogram");
    for (int i = 0; i < RequestCounters.BUCKETS.size(); i++) {
      histogram.put(
          series(HISTOGRAM + "_bucket", labels + ",le=\"" + RequestCounters.BUCKETS.get(i) + "\""),
          Math.min(count, requests.within().get(i).longValue()));
    }
    histogram.put(series(HISTOGRAM + "_bucket", labels + ",le=\"+Inf\""), count);
    histogram.put(series(HISTOGRAM + "_sum", labels), requests.seconds());
    histogram.put(series(HISTOGRAM + "_count", labels), count);

    for (int i = 0; source instanceof TrafficSource.Node host && i < host.cpus(); i++) {
      String cpu = node + ",cpu=\"" + i + "\"";
      family(CPU, "counter").put(series(CPU, cpu + ",mode=\"idle\""), requests.idle());
      family(CPU, "counter").put(series(CPU, cpu + ",mode=\"user\""), requests.busy());
    }
  }

  void add(GaugeSetting gauge, Map<String, String> moreLabels) {
    Map<String, String> labels = new TreeMap<>(gauge.labels());
    labels.putAll(moreLabels);
    String text =
        labels.entrySet().stream()
            .map(label -> label.getKey() + "=\"" + escape(label.getValue()) + "\"")
            .collect(joining(","));
    if (gauge.value() != null) {
      family(gauge.name(), "gauge").put(series(gauge.name(), text), gauge.value());
    }
  }

  String text() {
    StringBuilder text = new StringBuilder();
    families.forEach(
        (heading, samples) -> {
          text.append(heading).append('\n');
          samples.forEach(
              (series, value) -> text.append(series).append(' ').append(value).append('\n'));
        });
    return text.append("# EOF\n").toString();
  }

  private Map<String, Number> family(String name, String type) {
    return families.computeIfAbsent("# TYPE " + name + " " + type, key -> new LinkedHashMap<>());
  }

  private static String series(String name, String labels) {
    return name + "{" + labels + "}";
  }

  private static String escape(String value) {
    return value.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
  }
}

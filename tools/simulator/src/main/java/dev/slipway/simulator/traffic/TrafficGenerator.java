package dev.slipway.simulator.traffic;

import dev.slipway.servers.PrivateFiles;
import dev.slipway.simulator.support.PlainJson;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Keeps the traffic rules and the gauges, and writes the metrics that follow from them. */
public final class TrafficGenerator {
  private record Settings(List<RequestCounters.Change> changes, List<GaugeSetting> gauges) {
    Settings {
      gauges = Objects.requireNonNullElse(gauges, List.of());
    }
  }

  private final Path file;
  private final Clock clock;
  // Counters are carried on, not worked out afresh, so that new labels do not rewrite the past.
  private final Map<String, Map<String, RequestCounters>> servedByCluster = new HashMap<>();
  private Settings settings;

  public TrafficGenerator(Path dir, Clock clock) {
    this.file = dir.resolve("traffic.json");
    this.clock = clock;
    this.settings =
        PlainJson.load(file, Settings.class).orElseGet(() -> new Settings(List.of(), List.of()));
  }

  /** Applies a rule from now on, also to Pods and Nodes that do not exist yet. */
  public synchronized void set(TrafficRule rule) {
    RequestCounters.Change change = new RequestCounters.Change(clock.instant(), rule);
    save(
        new Settings(
            Stream.concat(settings.changes().stream(), Stream.of(change)).toList(),
            settings.gauges()));
  }

  public synchronized void set(GaugeSetting gauge) {
    save(
        new Settings(
            settings.changes(),
            Stream.concat(
                    settings.gauges().stream().filter(earlier -> !gauge.replaces(earlier)),
                    Stream.of(gauge).filter(given -> given.value() != null))
                .toList()));
  }

  /** The metrics of one cluster's Pods and Nodes. */
  public synchronized String metrics(String clusterId, List<TrafficSource> sources) {
    Instant now = clock.instant();
    Map<String, RequestCounters> before = servedByCluster.getOrDefault(clusterId, Map.of());
    Map<String, RequestCounters> after = new HashMap<>();
    MetricsText scrape = new MetricsText();
    for (TrafficSource source : sources) {
      Instant start = source instanceof TrafficSource.Pod pod ? pod.startedAt() : now;
      RequestCounters requests =
          before
              .getOrDefault(source.id(), RequestCounters.none(start))
              .upTo(
                  now,
                  source,
                  settings.changes(),
                  rule -> sources.stream().filter(rule::covers).count());
      after.put(source.id(), requests);
      scrape.add(source, requests);
      for (GaugeSetting gauge : settings.gauges()) {
        if (source instanceof TrafficSource.Node node
            && gauge.nodeLabels() != null
            && TrafficRule.among(gauge.nodeLabels(), node.labels())) {
          scrape.add(gauge, Map.of("node", node.name()));
        }
      }
    }
    servedByCluster.put(clusterId, after);
    return scrape.text();
  }

  /** The gauges that belong to no Node. */
  public synchronized String gauges() {
    MetricsText scrape = new MetricsText();
    settings.gauges().stream()
        .filter(gauge -> gauge.nodeLabels() == null)
        .forEach(gauge -> scrape.add(gauge, Map.of()));
    return scrape.text();
  }

  private void save(Settings next) {
    PrivateFiles.write(file, PlainJson.write(next));
    settings = next;
  }
}

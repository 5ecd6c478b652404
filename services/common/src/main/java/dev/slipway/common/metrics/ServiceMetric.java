package dev.slipway.common.metrics;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/**
 * Every metric of Slipway. A constant's name is the metric's, and its text is both Prometheus' HELP
 * and the manual's reference. The methods take the labels' values in the order declared here.
 */
public enum ServiceMetric {
  RESOURCES(
      Type.GAUGE,
      "Resources. Each gateway counts all of them, so take max before sum.",
      "kind",
      "phase",
      "ready",
      "reason"),
  RESOURCES_HELD(Type.GAUGE, "Resources that wait for approval.", "kind"),
  LONGEST_WAIT(
      Type.SECONDS_GAUGE,
      "The longest that any resource has been not Ready for its present reason.",
      "kind"),
  LONGEST_STATE(
      Type.SECONDS_GAUGE,
      "The longest that any resource has been failed, held, waiting (after 5 minutes), stalled or rolledBack (for 30 minutes).",
      "kind",
      "state",
      "reason"),
  RESOURCE_STATE(
      Type.SECONDS_GAUGE,
      "The same for each resource, served only at /api/v1/metrics. It names the 10 oldest of each namespace, kind and state, and 1,000 in all.",
      "kind",
      "namespace",
      "name",
      "state",
      "reason"),
  TIME_TO_READY(
      Type.TIMER,
      "Time until Ready, from a creation, a change of spec or a loss of Ready. It starts again when another instance takes over.",
      "service",
      "kind"),
  RESULT_ITEMS(
      Type.COUNTER, "Items of published apply results.", "service", "kind", "bucket", "reason"),
  DRIFT_HEALED(
      Type.COUNTER, "Objects that were written because they had drifted.", "service", "kind"),
  READINGS(Type.COUNTER, "Readings of Rollouts' objectives.", "verdict"),
  ROLLOUTS(Type.COUNTER, "Rollouts that have ended.", "result"),
  FLEET_STAGES(Type.GAUGE, "Stages of Fleets. Each gateway counts all of them.", "verdict"),
  FLEET_CLUSTERS(
      Type.GAUGE,
      "Clusters of Fleets, once for each Fleet. Each gateway counts all of them.",
      "state"),
  FLEET_LONGEST_STALL(
      Type.SECONDS_GAUGE,
      "The longest that a release has not moved in a stage, while it waits for neither a time nor an approval."),
  PROBES(Type.COUNTER, "Health probes of pool members.", "outcome"),
  RUNS(
      Type.TIMER,
      "Runs of controllers, and the time that they took.",
      "service",
      "kind",
      "outcome"),
  QUEUE_DEPTH(Type.GAUGE, "Resources whose run waits for a thread.", "service"),
  QUEUE_RUNNING(Type.GAUGE, "Runs in progress.", "service"),
  SHARDS_HELD(Type.GAUGE, "Shards that this instance holds, of the service's 32.", "service"),
  EVENT_LAG(
      Type.TIMER,
      "Time from a Kafka record's timestamp until it is read. Records from before the process started do not count.",
      "topic"),
  OUTBOX_SENT(Type.COUNTER, "Records sent from the outbox to Kafka.", "service"),
  OUTBOX_AGE(
      Type.SECONDS_GAUGE,
      "The age of the oldest record in the outbox that Kafka has not taken.",
      "service"),
  ADMISSIONS(
      Type.COUNTER,
      "Write requests to the gateway. The label door says how each came in, such as rest or kafka.",
      "door",
      "outcome"),
  DEAD_LETTERS(Type.COUNTER, "Kafka records that could not be read.", "topic"),
  CONTRACT_BREACHES(
      Type.COUNTER,
      "Planned items that an apply result counted twice or not at all. Any is a bug in Slipway.",
      "service",
      "kind");

  /** What is measured. It decides the suffix that Prometheus sees. */
  public enum Type {
    COUNTER,
    GAUGE,
    SECONDS_GAUGE,
    TIMER
  }

  private final Type type;
  private final String help;

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> labels;

  ServiceMetric(Type type, String help, String... labels) {
    this.type = type;
    this.help = help;
    this.labels = List.of(labels);
  }

  public Type type() {
    return type;
  }

  public List<String> labels() {
    return labels;
  }

  public Counter counter(MeterRegistry meters, String... values) {
    return Counter.builder(meterName(Type.COUNTER))
        .description(help)
        .tags(tags(values))
        .register(meters);
  }

  public Timer timer(MeterRegistry meters, String... values) {
    return Timer.builder(meterName(Type.TIMER))
        .description(help)
        .tags(tags(values))
        .serviceLevelObjectives(buckets())
        .register(meters);
  }

  public void gauge(MeterRegistry meters, Supplier<Number> reading, String... values) {
    boolean seconds = type == Type.SECONDS_GAUGE;
    Gauge.builder(meterName(seconds ? Type.SECONDS_GAUGE : Type.GAUGE), reading)
        .description(help)
        .baseUnit(seconds ? "seconds" : null)
        .tags(tags(values))
        .register(meters);
  }

  /** For a gauge whose series come and go. Label its rows with {@link #tags}. */
  public MultiGauge multiGauge(MeterRegistry meters) {
    boolean seconds = type == Type.SECONDS_GAUGE;
    return MultiGauge.builder(meterName(seconds ? Type.SECONDS_GAUGE : Type.GAUGE))
        .description(help)
        .baseUnit(seconds ? "seconds" : null)
        .register(meters);
  }

  public Tags tags(String... values) {
    if (values.length != labels.size()) {
      throw new IllegalArgumentException(this + " has the labels " + labels);
    }
    Tags tags = Tags.empty();
    for (int i = 0; i < values.length; i++) {
      tags = tags.and(labels.get(i), values[i]);
    }
    return tags;
  }

  private String meterName(Type usedAs) {
    if (usedAs != type) {
      throw new IllegalArgumentException(this + " is a " + type + ", not a " + usedAs);
    }
    return "slipway." + name().toLowerCase(Locale.ROOT).replace('_', '.');
  }

  private Duration[] buckets() {
    return switch (this) {
      case TIME_TO_READY ->
          LongStream.of(1, 5, 15, 60, 180, 600, 1800, 3600, 14_400)
              .mapToObj(Duration::ofSeconds)
              .toArray(Duration[]::new);
      case EVENT_LAG ->
          LongStream.of(10, 100, 1000, 10_000, 60_000, 600_000)
              .mapToObj(Duration::ofMillis)
              .toArray(Duration[]::new);
      default -> new Duration[0];
    };
  }
}

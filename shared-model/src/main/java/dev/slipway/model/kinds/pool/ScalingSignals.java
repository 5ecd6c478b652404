package dev.slipway.model.kinds.pool;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.model.Default;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.ZonedCron;
import dev.slipway.model.kinds.promotion.QueryTemplate;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What an autoscaler goes by. The signal that asks for the most members wins. */
public record ScalingSignals(
    @Nullable Cpu cpuUtilization,
    @Nullable LoadBalancing loadBalancingUtilization,
    List<Metric> metrics,
    List<Schedule> schedules) {
  static final Pattern LABEL = Pattern.compile("[a-zA-Z_]\\w{0,127}");

  private static final double USUAL_CPU_TARGET = 0.6;

  /**
   * {@code optimizeAvailability} scales out ahead of the load that past days had.
   *
   * @param target the share of its CPUs that a member should use
   * @param optimizeAvailability whether load is predicted
   */
  public record Cpu(
      @Default("0.6") double target, @Default("false") boolean optimizeAvailability) {}

  /**
   * The query gives the share of its capacity that each Node serves, or the mean of all.
   *
   * @param target the share of its capacity that a member should serve
   * @param query a PromQL query for that share
   */
  public record LoadBalancing(@Default("0.8") double target, @Nullable String query) {
    private static final Set<String> VARIABLES =
        Set.of("cluster", "name", "nodes", QueryTemplate.WINDOW);

    void check(Field signal) {
      signal.at("target").require(target > 0, "must be above 0");
      if (query != null) {
        QueryTemplate.check(query, signal.at("query"));
        signal
            .at("query")
            .require(
                VARIABLES.containsAll(QueryTemplate.variables(query)),
                "may use only ${cluster}, ${name}, ${nodes} and ${window}");
      }
    }
  }

  /** How a metric's samples are read. */
  public enum MetricType {
    GAUGE,
    DELTA_PER_SECOND,
    DELTA_PER_MINUTE
  }

  /**
   * A metric of Prometheus.
   *
   * @param name the metric's name
   * @param targetValue what each member's own series should come to
   * @param singleInstanceAssignment how much of the series' total one member takes
   * @param timeSeriesFilter which of its series count
   */
  public record Metric(
      String name,
      @Default("\"GAUGE\"") MetricType type,
      @Nullable Double targetValue,
      @Nullable Double singleInstanceAssignment,
      @Nullable String timeSeriesFilter) {
    private static final Pattern NAME = Pattern.compile("[a-zA-Z_:][\\w:]{0,252}");
    private static final Pattern TERM =
        Pattern.compile(
            "\\s*+(?:(?:metric|resource)\\.labels?\\.)?("
                + LABEL
                + ")\\s*+=\\s*+(?:\"([^\"\\\\\\p{Cntrl}]*+)\"|([\\w.-]++))(\\s++AND\\s++(?=\\S)|\\s*+$)");

    /** The filter's labels and their values; empty if it cannot be read. */
    public Optional<Map<String, String>> filter() {
      Map<String, String> labels = new TreeMap<>();
      String text = requireNonNullElse(timeSeriesFilter, "").strip();
      Matcher term = TERM.matcher(text);
      for (int at = 0; at < text.length(); at = term.end()) {
        if (!term.region(at, text.length()).lookingAt()
            || labels.put(term.group(1), requireNonNullElse(term.group(2), term.group(3)))
                != null) {
          return Optional.empty();
        }
      }
      return Optional.of(labels);
    }

    void check(Field metric) {
      metric
          .at("name")
          .require(NAME.matcher(name).matches(), "must be the name of a Prometheus metric");
      metric.require(
          (targetValue == null) != (singleInstanceAssignment == null),
          "needs exactly one of targetValue and singleInstanceAssignment");
      metric.at("targetValue").require(targetValue == null || targetValue > 0, "must be above 0");
      metric
          .at("singleInstanceAssignment")
          .require(
              singleInstanceAssignment == null || singleInstanceAssignment > 0, "must be above 0");
      metric
          .at("timeSeriesFilter")
          .require(
              filter().isPresent(),
              "must name each label once, with = and AND alone, as in: queue = \"mail\" AND state = \"ready\"");
    }
  }

  /**
   * A least size, for a time after each start.
   *
   * @param name its name in the pool's status
   * @param cronSchedule when it starts, in cron's form
   * @param durationSec how long it lasts
   * @param minRequiredReplicas the least size meanwhile
   * @param description a note for people
   * @param timezone the time zone of the starts, such as {@code Europe/Berlin}
   * @param disabled whether it is ignored
   */
  public record Schedule(
      String name,
      String cronSchedule,
      int durationSec,
      int minRequiredReplicas,
      @Nullable String description,
      @Default("\"UTC\"") String timezone,
      @Default("false") boolean disabled) {
    public boolean activeAt(Instant now) {
      return !disabled
          && ZonedCron.parse(cronSchedule, ZoneId.of(timezone))
              .orElseThrow()
              .startedWithin(Duration.ofSeconds(durationSec), now);
    }

    void check(Field schedule) {
      Formats.name(name, schedule.at("name"));
      Formats.description(description, schedule.at("description"));
      schedule
          .at("cronSchedule")
          .require(
              ZonedCron.parse(cronSchedule, ZoneOffset.UTC).isPresent(),
              "must be minute, hour, day, month, weekday and an optional year, such as \"0 8 * * MON-FRI\"");
      schedule.at("durationSec").require(durationSec >= 300, "must be at least 300");
      schedule
          .at("minRequiredReplicas")
          .within(minRequiredReplicas, 0, FixedOrPercent.MOST_MEMBERS);
      schedule
          .at("timezone")
          .require(
              ZoneId.getAvailableZoneIds().contains(timezone),
              "must be a time zone, such as Europe/Berlin");
    }
  }

  /** CPU is also the signal when none is given. */
  public Optional<Cpu> cpu() {
    boolean none = loadBalancingUtilization == null && metrics.isEmpty() && schedules.isEmpty();
    return cpuUtilization == null && none
        ? Optional.of(new Cpu(USUAL_CPU_TARGET, false))
        : Optional.ofNullable(cpuUtilization);
  }

  void check(Field signals) {
    signals
        .at("cpuUtilization")
        .at("target")
        .require(
            cpuUtilization == null || (cpuUtilization.target() > 0 && cpuUtilization.target() <= 1),
            "must be above 0 and at most 1");
    if (loadBalancingUtilization != null) {
      loadBalancingUtilization.check(signals.at("loadBalancingUtilization"));
    }
    signals.at("metrics").require(metrics.size() <= 5, "must have at most 5 entries");
    signals.at("metrics").each(metrics, Metric::check);
    signals.at("schedules").require(schedules.size() <= 128, "must have at most 128 entries");
    signals.at("schedules").each(schedules, Schedule::check);
    Set<String> names = new HashSet<>();
    signals
        .at("schedules")
        .each(
            schedules,
            (schedule, field) ->
                field.at("name").require(names.add(schedule.name()), "is used twice"));
  }
}

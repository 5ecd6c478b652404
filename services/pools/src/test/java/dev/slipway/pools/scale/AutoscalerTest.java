package dev.slipway.pools.scale;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.slipway.common.prometheus.HttpPrometheusClient;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.pool.MachinePoolStatus.Signal;
import dev.slipway.pools.SpecFragments;
import dev.slipway.pools.scale.ScaledPool.Member;
import dev.slipway.process.ReadLimits;
import dev.slipway.servers.FreePorts;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The autoscaler on a real Prometheus. */
class AutoscalerTest {
  private static final Instant NOW = Instant.parse("2026-06-10T07:00:00Z");
  private static final String PREDICTIVE =
      "cpuUtilization: {target: 0.5, optimizeAvailability: true}";
  private static final BackfilledPrometheus HISTORY = new BackfilledPrometheus();
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static String prometheus;

  private String url = prometheus;
  private final Autoscaler autoscaler =
      new Autoscaler(
          (namespace, ref) ->
              new HttpPrometheusClient(
                  HTTP, url, Map.of(), Duration.ofSeconds(60), ReadLimits.of(Map.of()), ""));

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException, InterruptedException {
    for (String node : List.of("web.1", "web.2", "web.3")) {
      String of = "node=\"" + node + "\"";
      HISTORY.cpu(of, NOW, 0.9);
      HISTORY.gauge("load_balancer_utilization{" + of + "}", NOW, 0.4);
      HISTORY.gauge("sessions{" + of + ",pool=\"general\",cluster=\"edge\"}", NOW, 30);
      HISTORY.counter("requests_total{" + of + ",code=\"200\"}", NOW, 8);
      HISTORY.counter("requests_total{" + of + ",code=\"500\"}", NOW, 2);
    }
    HISTORY.cpu("node=\"webx1\"", NOW, 1);
    HISTORY.cpu("instance=\"192.0.2.1:9100\"", NOW, 0.3);
    HISTORY.cpu("instance=\"192.0.2.1:9101\"", NOW, 0.3);
    HISTORY.cpu("instance=\"192.0.2.10:9100\"", NOW, 1);
    HISTORY.cpu("instance=\"[2001:db8::2]:9100\"", NOW, 0.3);
    HISTORY.cpu("instance=\"bare-3\"", NOW, 0.3);
    HISTORY.cpu("host=\"tagged\",instance=\"elsewhere\"", NOW, 0.7);
    HISTORY.cpu("node=\"stopped\"", NOW.minusSeconds(700), 0.1);
    HISTORY.gauge("queue_depth{queue=\"mail\",shard=\"a\"}", NOW, 300);
    HISTORY.gauge("queue_depth{queue=\"mail\",shard=\"b\"}", NOW, 150);
    HISTORY.gauge("queue_depth{queue=\"a'} or ${nodes}\"}", NOW, 700);
    HISTORY.gauge("sum", NOW, 0);
    HISTORY.gauge("debt", NOW, -1);
    for (int ago = 0; ago <= 7; ago++) {
      // The rush begins four minutes after this time of day.
      Instant day = NOW.minus(Duration.ofDays(ago));
      Instant rush = ago == 0 ? day : day.plusSeconds(600 + 240);
      HISTORY.cpu("node=\"daily\"", rush, ago == 0 ? 0.1 : ago == 2 ? 1 : 0.7);
      HISTORY.cpu("node=\"weekly\"", rush, ago == 7 ? 0.9 : 0.1);
      if (ago > 0) {
        HISTORY.cpu("node=\"gone\"", rush, 0.7);
      }
      if (ago <= 2) {
        HISTORY.cpu("node=\"young\"", rush, ago == 0 ? 0.1 : 0.9);
      }
    }
    prometheus = HISTORY.serve(folder);
  }

  @AfterAll
  static void stop() {
    HISTORY.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ``                            | 0.9 | 5
          cpuUtilization: {target: 0.9} | 0.9 | 3
          loadBalancingUtilization: {}  | 0.4 | 2
          loadBalancingUtilization: {target: 0.2, query: 'avg_over_time(sessions{node=~"${nodes}"}[${window}]) / 100'} | 0.3 | 5
          loadBalancingUtilization: {target: 0.2, query: 'avg(sessions{pool="${name}",cluster="${cluster}"}) / 100'} | 0.3 | 5
          metrics: [{name: sessions, targetValue: 10}] | 30 | 9
          metrics: [{name: requests_total, type: DELTA_PER_SECOND, targetValue: 5}] | 10 | 6
          metrics: [{name: requests_total, type: DELTA_PER_MINUTE, targetValue: 60, timeSeriesFilter: 'metric.labels.code = 500'}] | 120 | 6
          metrics: [{name: requests_total, type: DELTA_PER_SECOND, singleInstanceAssignment: 4}] | 30 | 8
          metrics: [{name: requests_total, type: DELTA_PER_MINUTE, singleInstanceAssignment: 1000}] | 1800 | 2
          metrics: [{name: queue_depth, singleInstanceAssignment: 100, timeSeriesFilter: 'queue = "mail"'}] | 450 | 5
          metrics: [{name: queue_depth, singleInstanceAssignment: 100, timeSeriesFilter: 'queue = "mail" AND shard = b'}] | 150 | 2
          metrics: [{name: queue_depth, singleInstanceAssignment: 100, timeSeriesFilter: 'queue = "a''} or ${nodes}"'}] | 700 | 7
          metrics: [{name: sum, singleInstanceAssignment: 1}] | 0 | 0
          """)
  void sizesThePoolByEachKindOfSignal(String signals, double value, int size) {
    ScalingDecision decision = decide(pool(signals, 3, named("web.1", "web.2", "web.3")), null);

    assertThat(decision.status().signals())
        .extracting(Signal::value, Signal::recommendedSize, Signal::missing)
        .containsExactly(tuple(value, size, null));
    assertThat(decision.size()).isEqualTo(size);
  }

  @Test
  void showsEverySignalAndTheWinner() {
    String signals =
        """
        cpuUtilization: {}, loadBalancingUtilization: {},
        metrics: [{name: queue_depth, singleInstanceAssignment: 100, timeSeriesFilter: 'shard = a'}],
        schedules: [
          {name: day, cronSchedule: '0 8 * * 1-5', timezone: Europe/Berlin, durationSec: 36000, minRequiredReplicas: 6},
          {name: night, cronSchedule: '0 22 * * *', durationSec: 3600, minRequiredReplicas: 9}]
        """;

    ScalingDecision decision = decide(pool(signals, 3, named("web.1", "web.2", "web.3")), null);

    assertThat(decision.status().signals())
        .extracting(Signal::name, Signal::recommendedSize)
        .containsExactly(
            tuple("cpuUtilization", 5),
            tuple("loadBalancingUtilization", 2),
            tuple("metric/queue_depth{shard=\"a\"}", 3),
            tuple("schedule/day", 6),
            tuple("schedule/night", null));
    assertThat(decision.status().winner()).isEqualTo("schedule/day");
    assertThat(decision.size()).isEqualTo(6);
    assertThat(decision.recheckAfter()).isEqualTo(Duration.ofSeconds(15));
  }

  @ParameterizedTest
  @CsvSource({"node", "instance"})
  void findsSeriesThatNameNoNodeByTheirInstance(String label) {
    List<Member> members =
        List.of(
            new Member("bare-1", "192.0.2.1", Instant.EPOCH),
            new Member("bare-2", "2001:db8::2", Instant.EPOCH),
            new Member("bare-3", "192.0.2.3", Instant.EPOCH));

    assertThat(decide(pool("nodeLabel: " + label, "", 3, members), null).status().signals())
        .containsExactly(new Signal("cpuUtilization", 2, 0.3, null, null));
  }

  @Test
  void findsSeriesByAnotherNodeLabel() {
    assertThat(decide(pool("nodeLabel: host", "", 1, named("tagged")), null).size()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          cpuUtilization: {} | stopped | no usable data from stopped
          cpuUtilization: {} | a"}\\ | no usable data from a"}\\
          metrics: [{name: absent, singleInstanceAssignment: 1}] | web.2 | the query's result is empty
          metrics: [{name: debt, singleInstanceAssignment: 1}] | web.2 | the value is negative
          metrics: [{name: queue_depth, targetValue: 1}] | web.2 | no usable data from web.1, web.2
          loadBalancingUtilization: {query: 'sum('} | web.2 | Prometheus says:
          loadBalancingUtilization: {query: '0 / 0'} | web.2 | no usable data
          """)
  void missingDataNeverScalesIn(String signals, String node, String missing) {
    ScalingDecision decision = decide(pool(signals, 9, named("web.1", node)), null);

    assertThat(decision.status().signals().get(0).missing()).startsWith(missing);
    assertThat(decision.status().limitedBy()).isEqualTo("missingData");
    assertThat(decision.size()).isEqualTo(9);
  }

  @Test
  void holdsTheSizeWhilePrometheusIsDown() {
    url = "http://127.0.0.1:" + FreePorts.next();

    ScalingDecision decision = decide(pool(PREDICTIVE, 9, named("daily")), null);

    assertThat(decision.status().signals())
        .hasSize(2)
        .allMatch(signal -> signal.missing().contains("takes no connection"));
    assertThat(decision.size()).isEqualTo(9);
  }

  @Test
  void neitherWaitsForASilentPrometheusNorGoesByAnOldAnswer() throws IOException {
    ScaledPool pool = pool("", 9, named("daily"));
    assertThat(decide(pool, null).size()).isEqualTo(1);

    try (ServerSocket silent = new ServerSocket(0, 1, NetUtil.LOCALHOST4)) {
      url = "http://127.0.0.1:" + silent.getLocalPort();
      assertThat(autoscaler.decide(pool, null, NOW.plusSeconds(20), () -> {}).size()).isEqualTo(1);
      assertThat(autoscaler.decide(pool, null, NOW.plusSeconds(60), () -> {}).size()).isEqualTo(9);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          daily  | 2 | 0.7 | as on the median of 7 days
          weekly | 2 | 0.9 | as a week ago
          young  |   |     | it needs 3 days of history, and has 2
          """)
  void scalesOutAheadOfTheLoadOfPastDays(String node, Integer size, Double load, String note) {
    ScalingDecision decision = decide(pool(PREDICTIVE, 1, named(node)), null);

    assertThat(decision.status().signals())
        .containsExactly(
            new Signal("cpuUtilization", 1, 0.1, null, null),
            new Signal("cpuForecast", size, load, null, note));
    assertThat(decision.size()).isEqualTo(size == null ? 1 : size);
  }

  @ParameterizedTest
  @CsvSource({"12, 1.4", "180, 0.7"})
  void theForecastCountsFormerMembersForTheDaysOnWhichTheyBelonged(int leftHoursAgo, double load) {
    Instant left = NOW.minus(Duration.ofHours(leftHoursAgo));
    List<MembershipPeriod> memberships =
        MembershipPeriod.updated(
            MembershipPeriod.updated(List.of(), named("daily", "gone"), left.minusSeconds(60)),
            named("daily"),
            left);
    String saved = Json.text(new ScalingState(RecentPeaks.of(1), RecentPeaks.of(1), memberships));

    ScalingDecision decision =
        decide(pool(PREDICTIVE, 1, named("daily")), Json.read(saved, ScalingState.class));

    assertThat(decision.status().signals().get(1).value()).isEqualTo(load);
    assertThat(MembershipPeriod.updated(memberships, named("daily"), NOW.plus(Duration.ofDays(8))))
        .extracting(MembershipPeriod::node)
        .containsExactly("daily");
  }

  /** As a controller does: once to ask, and once more when it is woken. */
  private ScalingDecision decide(ScaledPool pool, ScalingState saved) {
    CompletableFuture<Boolean> woken = new CompletableFuture<>();
    autoscaler.decide(pool, saved, NOW, () -> woken.complete(true));
    woken.orTimeout(90, SECONDS).join();
    return autoscaler.decide(pool, saved, NOW, () -> {});
  }

  private static ScaledPool pool(String signals, int size, List<Member> members) {
    return pool("", signals, size, members);
  }

  private static ScaledPool pool(String fields, String signals, int size, List<Member> members) {
    String spec =
        "minReplicas: 0, maxReplicas: 50, stabilizationSec: 0, scalingSignals: {%s}, %s"
            .formatted(signals, fields);
    return new ScaledPool(
        "default", "general", "edge", SpecFragments.autoscaler(spec), size, members);
  }

  private static List<Member> named(String... nodes) {
    return Stream.of(nodes).map(node -> new Member(node, null, Instant.EPOCH)).toList();
  }
}

package dev.slipway.pools.scale;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.kinds.pool.MachinePoolStatus.Signal;
import dev.slipway.model.kinds.pool.PoolAutoscaler;
import dev.slipway.model.kinds.pool.ScalingSignals.Schedule;
import dev.slipway.pools.SpecFragments;
import dev.slipway.pools.scale.ScaledPool.Member;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SizeRecommendationsTest {
  private static final Instant NOW = Instant.parse("2026-06-01T12:00:00Z");
  private static final PoolAutoscaler SPEC =
      SpecFragments.autoscaler("minReplicas: 0, maxReplicas: 99");

  /** A load with a star is that of a member that is warming up; a dash is no data. */
  @ParameterizedTest
  @CsvSource({
    ".5 .5 .5 .5 .5 .5 .5 .5 .5 .5, 0.8, 7, false",
    ".1 .1 .1, 0.1, 3, false",
    ".9 .9 .9, 0.6, 5, false",
    ".9 .9 .9 1* 1*, 0.6, 5, false",
    ".5 .5 .5 .5* .5*, 0.6, 5, false",
    ".1 .1 .1 .1* .1*, 0.6, 1, false",
    "1* 1*, 0.1, 2, false",
    "0 0, 0.6, 1, false",
    ".1 .1 -, 0.6, 1, true",
    ".1 .1 -*, 0.6, 1, true",
    ".1 NaN, 0.6, 1, true",
    ".1 -5, 0.6, 1, true",
    "1 1 -, 0.5, 4, true",
    "- -, 0.6, , true"
  })
  void asksForEnoughMembersToMeetTheTarget(
      String loads, double target, Integer size, boolean missing) {
    List<Member> members = new ArrayList<>();
    Map<String, Double> byNode = new HashMap<>();
    for (String load : loads.split(" ", -1)) {
      String node = "general-" + members.size();
      members.add(new Member(node, null, NOW.minusSeconds(load.endsWith("*") ? 59 : 60)));
      String value = load.replace("*", "");
      if (!value.equals("-")) {
        byNode.put(node, Double.valueOf(value));
      }
    }

    Signal signal =
        SizeRecommendations.perMember("cpu", target, byNode, pool(members.size(), members), NOW);

    assertThat(signal.recommendedSize()).isEqualTo(size);
    assertThat(signal.missing() != null).isEqualTo(missing);
  }

  @Test
  void anEmptyPoolGetsOneMemberToMeasure() {
    assertThat(
            SizeRecommendations.perMember("cpu", 0.6, Map.of(), pool(0, List.of()), NOW)
                .recommendedSize())
        .isEqualTo(1);
    assertThat(
            SizeRecommendations.perMember("cpu", 0.6, Map.of(), pool(3, List.of()), NOW).missing())
        .isEqualTo("no member has a Node");
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "1, 1", "200, 2", "201, 3", "1e300, 2147483647", "-1,"})
  void aTotalIsSharedOut(double total, Integer size) {
    assertThat(SizeRecommendations.shared("queue", total, 100, null).recommendedSize())
        .isEqualTo(size);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # In Berlin, 08:00 is 07:00 UTC until the clocks go forward on 29 March, and then 06:00.
          0 8 * * *       | Europe/Berlin    | 2026-03-28T07:00:00Z
          0 8 * * *       | Europe/Berlin    | 2026-03-29T06:00:00Z
          # They go back on 25 October.
          0 8 * * *       | Europe/Berlin    | 2026-10-24T06:00:00Z
          0 8 * * *       | Europe/Berlin    | 2026-10-25T07:00:00Z
          # A skipped 02:30 is met at 03:30, and a repeated one only the first time.
          30 2 * * *      | Europe/Berlin    | 2026-03-29T01:30:00Z
          30 2 * * *      | Europe/Berlin    | 2026-10-25T00:30:00Z
          30 2 * * *      | America/New_York | 2026-03-08T07:30:00Z
          30 1 * * *      | America/New_York | 2026-11-01T05:30:00Z
          # An hour that spans a change lasts an hour.
          30 1 * * *      | Europe/Berlin    | 2026-03-29T00:30:00Z
          0 9 * * mon-fri | Asia/Kolkata     | 2026-06-01T03:30:00Z
          0 0 * * SAT-SUN | UTC              | 2026-06-07T00:00:00Z
          0 0 1 JAN * 2027 | Pacific/Auckland | 2026-12-31T11:00:00Z
          """)
  void aScheduleHoldsForItsDurationFromEachStart(String cron, String zone, Instant start) {
    var schedule = schedule("cronSchedule: '%s', timezone: %s".formatted(cron, zone));

    for (int minutes = -180; minutes <= 180; minutes += 15) {
      Instant time = start.plusSeconds(minutes * 60L);
      assertThat(SizeRecommendations.scheduled(schedule, time).recommendedSize())
          .as("at %s", time)
          .isEqualTo(minutes >= 0 && minutes < 60 ? Integer.valueOf(6) : null);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          cronSchedule: '0 12 * * *', description: Lunch | Lunch
          cronSchedule: '0 12 * * *', disabled: true | disabled
          cronSchedule: '0 12 * * TUE' | not active
          cronSchedule: '0 12 * * * 2020-2025,2027' | not active
          """)
  void aScheduleSaysHowItStands(String fields, String note) {
    assertThat(SizeRecommendations.scheduled(schedule(fields), NOW).note()).isEqualTo(note);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          cpuUtilization: {target: 1.1} | cpuUtilization.target
          loadBalancingUtilization: {query: 'up{a="${pods}"}'} | loadBalancingUtilization.query
          metrics: [{name: 'a or b', targetValue: 1}] | metrics[0].name
          metrics: [{name: a}] | metrics[0]
          metrics: [{name: a, targetValue: 0}] | metrics[0].targetValue
          metrics: [{name: a, targetValue: 1, timeSeriesFilter: 'a = "b" OR c = "d"'}] | metrics[0].timeSeriesFilter
          schedules: [{name: a, cronSchedule: '0 0 31 2 *', durationSec: 300, minRequiredReplicas: 1}] | schedules[0].cronSchedule
          schedules: [{name: a, cronSchedule: '0 0 * * *', durationSec: 299, minRequiredReplicas: 1}] | schedules[0].durationSec
          schedules: [{name: a, cronSchedule: '0 0 * * *', durationSec: 300, minRequiredReplicas: 1, timezone: Berlin}] | schedules[0].timezone
          """)
  void refusesASignalThatCannotBeRead(String signals, String field) {
    assertThat(
            SpecFragments.faults(
                "autoscaler: {minReplicas: 0, maxReplicas: 1, scalingSignals: {" + signals + "}}"))
        .singleElement()
        .asString()
        .startsWith("autoscaler.scalingSignals." + field + ": ");
  }

  private static Schedule schedule(String fields) {
    return SpecFragments.autoscaler(
            "minReplicas: 0, maxReplicas: 9, scalingSignals: {schedules: [{name: day, durationSec: 3600, minRequiredReplicas: 6, %s}]}"
                .formatted(fields))
        .scalingSignals()
        .schedules()
        .get(0);
  }

  private static ScaledPool pool(int size, List<Member> members) {
    return new ScaledPool("default", "general", "edge", SPEC, size, members);
  }
}

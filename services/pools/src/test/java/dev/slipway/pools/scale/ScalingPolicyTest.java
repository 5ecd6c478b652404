package dev.slipway.pools.scale;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.Json;
import dev.slipway.model.kinds.pool.MachinePoolStatus.Autoscaling;
import dev.slipway.model.kinds.pool.MachinePoolStatus.Signal;
import dev.slipway.model.kinds.pool.PoolAutoscaler;
import dev.slipway.pools.SpecFragments;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScalingPolicyTest {
  private static final String BOUNDS = "minReplicas: 2, maxReplicas: 20, ";
  private static final String AT_ONCE = BOUNDS + "stabilizationSec: 0, ";
  private static final Signal BLIND = SizeRecommendations.missing("queue", "no data");

  /** A pool whose state goes through JSON between decisions, as over a restart. */
  private static final class Pool {
    PoolAutoscaler spec;
    int size;
    ScalingState state;

    Pool(String spec, int size) {
      this.spec = SpecFragments.autoscaler(spec);
      this.size = size;
      this.state = ScalingState.startingAt(size);
    }

    Autoscaling at(int second, Signal... signals) {
      ScalingPolicy sizing =
          ScalingPolicy.of(spec, size, List.of(signals), state, Instant.ofEpochSecond(second));
      size = sizing.size();
      state =
          Json.read(
              Json.text(new ScalingState(sizing.asked(), sizing.sizes(), List.of())),
              ScalingState.class);
      return sizing.status();
    }

    int sizeAt(int second, Signal... signals) {
      at(second, signals);
      return size;
    }
  }

  @Test
  void theSignalThatAsksForMostWins() {
    Signal[] signals = {asks(4), new Signal("queue", 7, 650.0, null, null), asks(5)};

    assertThat(new Pool(AT_ONCE, 3).at(0, signals))
        .isEqualTo(new Autoscaling(7, "queue", null, List.of(signals)));
  }

  @ParameterizedTest
  @CsvSource({
    "ON, 1, 2, 2, minReplicas",
    "ON, 99, 20, 20, maxReplicas",
    "OFF, 15, 10, 15, mode",
    "OFF, 5, 10, 5, mode",
    "ONLY_UP, 15, 15, 15,",
    "ONLY_UP, 5, 10, 5, mode",
    "ONLY_SCALE_OUT, 5, 10, 5, mode"
  })
  void boundsAndModesLimitTheSize(String mode, int asked, int size, int advised, String limit) {
    Pool pool = new Pool(AT_ONCE + "mode: '" + mode + "'", 10);

    Autoscaling status = pool.at(0, asks(asked));

    assertThat(pool.size).isEqualTo(size);
    assertThat(status.recommendedSize()).isEqualTo(advised);
    assertThat(status.limitedBy()).isEqualTo(limit);
  }

  @Test
  void growsAtOnceAndServesThePeakOfTenMinutes() {
    Pool pool = new Pool(BOUNDS, 3);

    assertThat(pool.sizeAt(0, asks(10))).isEqualTo(10);
    assertThat(pool.at(100, asks(6)).limitedBy()).isEqualTo("stabilization");
    assertThat(pool.sizeAt(200, asks(3))).isEqualTo(10);
    assertThat(pool.sizeAt(699, asks(3))).isEqualTo(10);
    assertThat(pool.sizeAt(700, asks(3))).isEqualTo(6);
    assertThat(pool.sizeAt(800, asks(3))).isEqualTo(3);
  }

  @Test
  void aNewAutoscalerWatchesForAWholePeriodBeforeItShrinks() {
    Pool pool = new Pool(BOUNDS, 10);

    assertThat(pool.sizeAt(0, asks(3))).isEqualTo(10);
    assertThat(pool.sizeAt(600, asks(3))).isEqualTo(3);
  }

  @Test
  void missingDataStopsShrinkingButNotGrowing() {
    Pool pool = new Pool(BOUNDS, 10);

    assertThat(pool.at(0, asks(3), BLIND).limitedBy()).isEqualTo("missingData");
    assertThat(pool.sizeAt(5000, asks(3), BLIND)).isEqualTo(10);
    assertThat(pool.sizeAt(5001, asks(12), BLIND)).isEqualTo(12);
    assertThat(pool.sizeAt(6000, BLIND)).isEqualTo(12);
    assertThat(pool.sizeAt(9000, asks(3))).isEqualTo(12);
    assertThat(pool.sizeAt(9600, asks(3))).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource({
    "in, maxReplicasFixed: 3, 17, 14",
    "down, maxReplicasFixed: 3, 17, 14",
    "in, maxReplicasPercent: 10, 18, 16",
    "in, maxReplicasFixed: 0, 20, 20"
  })
  void shrinksByTheAllowanceInEachWindow(String name, String allowance, int first, int second) {
    Pool pool =
        new Pool(
            BOUNDS + "scalingControl: {%s: {%s, timeWindowSec: 300}}".formatted(name, allowance),
            20);

    assertThat(pool.sizeAt(0, asks(2))).isEqualTo(20);
    assertThat(pool.at(600, asks(2)).limitedBy()).isEqualTo("scalingControl");
    assertThat(pool.sizeAt(899, asks(2))).isEqualTo(first);
    assertThat(pool.sizeAt(900, asks(2))).isEqualTo(second);
  }

  @Test
  void aLowerMaximumHoldsAtOnce() {
    Pool pool = new Pool(BOUNDS, 20);
    pool.at(0, asks(20));

    pool.spec =
        SpecFragments.autoscaler(
            "minReplicas: 0, maxReplicas: 5, scalingControl: {in: {maxReplicasFixed: 1}}");

    assertThat(pool.sizeAt(1, BLIND)).isEqualTo(5);
  }

  @Test
  void aSteadyLoadLeavesTheStateAsItIs() {
    Pool pool = new Pool(BOUNDS, 5);
    pool.at(0, asks(7));
    ScalingState before = pool.state;

    pool.at(15, asks(7));

    assertThat(pool.state).isEqualTo(before);
  }

  @Test
  void noHistoryBreaksAFloor() {
    Random random = new Random(6);
    for (int history = 0; history < 20; history++) {
      Pool pool =
          new Pool(
              BOUNDS
                  + "stabilizationSec: 5, scalingControl: {in: {maxReplicasFixed: 2, timeWindowSec: 8}}",
              2);
      List<Integer> asked = new ArrayList<>();
      List<Integer> sizes = new ArrayList<>(List.of(2));
      for (int second = 0; second < 100; second++) {
        boolean blind = random.nextInt(10) == 0;
        asked.add(blind ? pool.size : random.nextInt(1 + random.nextInt(25)));

        int size = pool.sizeAt(second, blind ? BLIND : asks(asked.get(second)));

        int floor = Math.max(peak(asked, 6), peak(sizes, 8) - 2);
        assertThat(size).isEqualTo(Math.max(2, Math.min(20, floor)));
        sizes.add(size);
      }
    }
  }

  private static int peak(List<Integer> values, int latest) {
    return values.stream().skip(Math.max(0, values.size() - latest)).reduce(0, Math::max);
  }

  private static Signal asks(int size) {
    return new Signal("cpu", size, 0.5, null, null);
  }
}

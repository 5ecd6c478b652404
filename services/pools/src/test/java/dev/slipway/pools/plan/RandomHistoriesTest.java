package dev.slipway.pools.plan;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.Json;
import dev.slipway.model.kinds.pool.Disruption;
import dev.slipway.model.kinds.pool.FixedOrPercent;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.PoolUpdatePolicy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Seeded histories of resizes, updates, failures, stale statuses and restarts. The {@link FakeRack}
 * holds each plan to the surge, the unavailability and the stateful disks.
 */
class RandomHistoriesTest {
  @Test
  void everyHistoryKeepsThePromisesAndConverges() {
    List<String> breaches =
        IntStream.range(0, 10_000)
            .parallel()
            .mapToObj(seed -> new History(seed).breach())
            .flatMap(Optional::stream)
            .limit(20)
            .toList();

    assertThat(breaches).isEmpty();
  }

  private static final class History {
    private final int seed;
    private final SplittableRandom random;
    private final FakeRack rack = new FakeRack();
    private final EditablePoolSpec poolSpec = rack.poolSpec;

    History(int seed) {
      this.seed = seed;
      this.random = new SplittableRandom(seed);
    }

    Optional<String> breach() {
      try {
        begin();
        for (int tick = 0; tick < 28; tick++) {
          if (random.nextInt(3) == 0) {
            disturb();
          }
          rack.tick(tick % 4 == 3 ? () -> true : () -> random.nextInt(3) > 0);
          if (tick % 4 == 3 && random.nextInt(6) == 0) {
            rack.tick(() -> true);
            rack.now = rack.now.plus(Duration.ofMinutes(40));
          }
        }
        calmDown();
        return Optional.empty();
      } catch (AssertionError | RuntimeException e) {
        return Optional.of("seed " + seed + ": " + e);
      }
    }

    private void begin() {
      rack.with(any("aaaAA", "abcabcABC", "aabbbcAB", "abababAB", "abcabcabcabcABC"));
      rack.probed = random.nextBoolean();
      poolSpec.size = random.nextInt(1, 7);
      poolSpec.shape =
          random.nextBoolean()
              ? MachinePoolSpec.TargetShape.EVEN
              : any(MachinePoolSpec.TargetShape.values());
      poolSpec.zones = random.nextInt(3) == 0 ? List.of("a", "b", "c") : List.of();
      poolSpec.healing =
          random.nextInt(4) == 0 ? null : new MachinePoolSpec.AutoHealing(null, any(0, 30), null);
      if (random.nextInt(4) == 0) {
        boolean erased = random.nextBoolean();
        poolSpec.disks = Map.of("sdb", erased);
        poolSpec.configs =
            random.nextBoolean()
                ? Map.of("db", EditablePoolSpec.withDisk("host-1", erased))
                : Map.of();
      } else if (random.nextInt(4) == 0) {
        poolSpec.method = PoolUpdatePolicy.Method.RECREATE;
      }
      changePolicy();
      for (int tick = random.nextInt(7); tick > 0; tick--) {
        rack.tick(() -> true);
      }
    }

    private void changePolicy() {
      poolSpec.type =
          random.nextInt(6) == 0
              ? PoolUpdatePolicy.Type.OPPORTUNISTIC
              : PoolUpdatePolicy.Type.PROACTIVE;
      poolSpec.least = any(Disruption.values());
      poolSpec.most =
          random.nextInt(4) == 0
              ? any(Disruption.values()).atLeast(poolSpec.least)
              : Disruption.REPLACE;
      poolSpec.surge =
          any(
              FixedOrPercent.fixed(0),
              FixedOrPercent.fixed(1),
              FixedOrPercent.fixed(2),
              FixedOrPercent.percent(30));
      poolSpec.unavailable =
          any(
              FixedOrPercent.fixed(0),
              FixedOrPercent.fixed(1),
              FixedOrPercent.fixed(2),
              FixedOrPercent.percent(30));
      poolSpec.minReadySec = any(0, 0, 20);
    }

    private void disturb() {
      FakeHost server = rack.servers.get(random.nextInt(rack.servers.size()));
      switch (random.nextInt(12)) {
        case 0, 1 -> poolSpec.size = random.nextInt(8);
        case 2, 3, 4 -> poolSpec.template = anyTemplate();
        case 5 -> {
          poolSpec.other = random.nextInt(4) == 0 ? null : anyTemplate();
          poolSpec.share = any(FixedOrPercent.fixed(1), FixedOrPercent.percent(40));
        }
        case 6, 7 -> server.fault = any(FakeHost.Fault.values());
        case 8 ->
            rack.memberList =
                rack.memberList.asking(
                    any(Disruption.RESTART, Disruption.REPLACE), name -> random.nextBoolean());
        case 9 -> changePolicy();
        case 10 -> {
          // The pool's promises hold through a database too, which is slow to prove each time.
          rack.memberList =
              seed % 10 == 0
                  ? Json.read(Json.text(rack.memberList), MemberList.class)
                  : rack.memberList;
          rack.loseVerdicts();
        }
        default -> {
          rack.reachable = !rack.reachable;
          rack.servers.stream()
              .filter(each -> each.zone.equals(server.zone))
              .forEach(
                  each ->
                      each.fault = rack.reachable ? FakeHost.Fault.NONE : FakeHost.Fault.DEFECTIVE);
        }
      }
    }

    /** A person mends the hardware and the templates, and then does only what the holds advise. */
    private void calmDown() {
      rack.reachable = true;
      rack.servers.forEach(server -> server.fault = FakeHost.Fault.NONE);
      poolSpec.template = usable(poolSpec.template);
      poolSpec.other = poolSpec.other == null ? null : usable(poolSpec.other);
      if (poolSpec.type == PoolUpdatePolicy.Type.OPPORTUNISTIC) {
        Set<String> broken =
            rack.memberList.members().stream()
                .filter(member -> FakeTemplate.of(member.revision).bad())
                .map(PoolMember::name)
                .collect(toSet());
        rack.memberList = rack.memberList.asking(Disruption.REPLACE, broken::contains);
      }
      for (int tick = 0; tick < 200; tick++) {
        rack.tick(() -> true);
        if (converged()) {
          return;
        }
        for (String reason : rack.holds()) {
          switch (reason) {
            case "TooDisruptive" -> poolSpec.most = Disruption.REPLACE;
            case "NoUnavailability" -> poolSpec.unavailable = FixedOrPercent.fixed(1);
            case "HostShortage", "NoSpareHost", "ZonesUneven" ->
                rack.with(rack.servers.size() < 90 ? "ABC" : "");
            case "TooManyUnhealthy" ->
                rack.memberList =
                    rack.memberList.asking(Disruption.REPLACE, rack.plan.held()::containsKey);
            case "NoPlaceForMember" -> poolSpec.size++;
            case "NoHostForMember" ->
                poolSpec.configs =
                    rack.servers.get(0).holder == null || rack.servers.get(0).holder.equals("db")
                        ? poolSpec.configs
                        : Map.of();
            default -> {}
          }
        }
      }
      throw new AssertionError(
          "it does not converge; holds "
              + rack.holds()
              + ", fitness "
              + rack.plan.availability()
              + ", waiting "
              + rack.plan.waiting());
    }

    private boolean converged() {
      DesiredPool desired = poolSpec.desired();
      boolean steady =
          rack.plan.holds().isEmpty()
              && rack.plan.waiting().isEmpty()
              && rack.nodes.size() == poolSpec.size
              && rack.memberList.members().size() == poolSpec.size
              && rack.memberList.members().stream()
                  .allMatch(
                      member ->
                          rack.plan.availability().get(member.name) == MemberAvailability.AVAILABLE
                              && member.asked == Disruption.NONE)
              && rack.nodes.values().stream().allMatch(FakeMachine::works);
      if (steady && desired.proactive()) {
        List<FakeTemplate> wanted =
            new ArrayList<>(
                Collections.nCopies(desired.quotas().get("default"), poolSpec.template));
        wanted.addAll(Collections.nCopies(poolSpec.size - wanted.size(), poolSpec.other));
        FakeRack.require(
            wanted.stream()
                .allMatch(
                    template ->
                        Collections.frequency(wanted, template)
                            == Collections.frequency(rack.templates(), template)),
            "it rests on the wrong templates");
      }
      if (steady && desired.spec().redistributes() && !poolSpec.zones.isEmpty()) {
        String zones = rack.zones();
        IntSummaryStatistics sizes =
            poolSpec.zones.stream()
                .mapToInt(zone -> zones.length() - zones.replace(zone, "").length())
                .summaryStatistics();
        FakeRack.require(sizes.getMax() - sizes.getMin() <= 1, "it rests with uneven zones");
      }
      return steady;
    }

    private FakeTemplate usable(FakeTemplate template) {
      return template.bad()
              || (template.equals(FakeTemplate.BIG) && poolSpec.desired().spec().recreates())
          ? FakeTemplate.TUNED
          : template;
    }

    private FakeTemplate anyTemplate() {
      return FakeTemplate.ALL.get(random.nextInt(FakeTemplate.ALL.size()));
    }

    @SafeVarargs
    private <T> T any(T... choices) {
      return choices[random.nextInt(choices.length)];
    }
  }
}

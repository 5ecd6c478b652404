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
 * Seeded histories of resizes, updates, failures, stale statuses and restarts. The {@link Rack}
 * holds each plan to the surge, the unavailability and the stateful disks.
 */
class HistoriesTest {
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
    private final Rack rack = new Rack();
    private final Wish wish = rack.wish;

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
      wish.size = random.nextInt(1, 7);
      wish.shape =
          random.nextBoolean()
              ? MachinePoolSpec.TargetShape.EVEN
              : any(MachinePoolSpec.TargetShape.values());
      wish.zones = random.nextInt(3) == 0 ? List.of("a", "b", "c") : List.of();
      wish.healing =
          random.nextInt(4) == 0 ? null : new MachinePoolSpec.AutoHealing(null, any(0, 30), null);
      if (random.nextInt(4) == 0) {
        boolean erased = random.nextBoolean();
        wish.disks = Map.of("sdb", erased);
        wish.configs =
            random.nextBoolean() ? Map.of("db", Wish.withDisk("host-1", erased)) : Map.of();
      } else if (random.nextInt(4) == 0) {
        wish.method = PoolUpdatePolicy.Method.RECREATE;
      }
      changePolicy();
      for (int tick = random.nextInt(7); tick > 0; tick--) {
        rack.tick(() -> true);
      }
    }

    private void changePolicy() {
      wish.type =
          random.nextInt(6) == 0
              ? PoolUpdatePolicy.Type.OPPORTUNISTIC
              : PoolUpdatePolicy.Type.PROACTIVE;
      wish.least = any(Disruption.values());
      wish.most =
          random.nextInt(4) == 0
              ? any(Disruption.values()).atLeast(wish.least)
              : Disruption.REPLACE;
      wish.surge =
          any(
              FixedOrPercent.fixed(0),
              FixedOrPercent.fixed(1),
              FixedOrPercent.fixed(2),
              FixedOrPercent.percent(30));
      wish.unavailable =
          any(
              FixedOrPercent.fixed(0),
              FixedOrPercent.fixed(1),
              FixedOrPercent.fixed(2),
              FixedOrPercent.percent(30));
      wish.minReadySec = any(0, 0, 20);
    }

    private void disturb() {
      Server server = rack.servers.get(random.nextInt(rack.servers.size()));
      switch (random.nextInt(12)) {
        case 0, 1 -> wish.size = random.nextInt(8);
        case 2, 3, 4 -> wish.template = anyTemplate();
        case 5 -> {
          wish.other = random.nextInt(4) == 0 ? null : anyTemplate();
          wish.share = any(FixedOrPercent.fixed(1), FixedOrPercent.percent(40));
        }
        case 6, 7 -> server.fault = any(Server.Fault.values());
        case 8 ->
            rack.roster =
                rack.roster.asking(
                    any(Disruption.RESTART, Disruption.REPLACE), name -> random.nextBoolean());
        case 9 -> changePolicy();
        case 10 -> {
          // The pool's promises hold through a database too, which is slow to prove each time.
          rack.roster =
              seed % 10 == 0 ? Json.read(Json.text(rack.roster), Roster.class) : rack.roster;
          rack.loseVerdicts();
        }
        default -> {
          rack.reachable = !rack.reachable;
          rack.servers.stream()
              .filter(each -> each.zone.equals(server.zone))
              .forEach(
                  each -> each.fault = rack.reachable ? Server.Fault.NONE : Server.Fault.DEFECTIVE);
        }
      }
    }

    /** A person mends the hardware and the templates, and then does only what the holds advise. */
    private void calmDown() {
      rack.reachable = true;
      rack.servers.forEach(server -> server.fault = Server.Fault.NONE);
      wish.template = usable(wish.template);
      wish.other = wish.other == null ? null : usable(wish.other);
      if (wish.type == PoolUpdatePolicy.Type.OPPORTUNISTIC) {
        Set<String> broken =
            rack.roster.members().stream()
                .filter(member -> Template.of(member.revision).bad())
                .map(Member::name)
                .collect(toSet());
        rack.roster = rack.roster.asking(Disruption.REPLACE, broken::contains);
      }
      for (int tick = 0; tick < 200; tick++) {
        rack.tick(() -> true);
        if (converged()) {
          return;
        }
        for (String reason : rack.holds()) {
          switch (reason) {
            case "TooDisruptive" -> wish.most = Disruption.REPLACE;
            case "NoUnavailability" -> wish.unavailable = FixedOrPercent.fixed(1);
            case "HostShortage", "NoSpareHost", "ZonesUneven" ->
                rack.with(rack.servers.size() < 90 ? "ABC" : "");
            case "TooManyUnhealthy" ->
                rack.roster = rack.roster.asking(Disruption.REPLACE, rack.plan.held()::containsKey);
            case "NoPlaceForMember" -> wish.size++;
            case "NoHostForMember" ->
                wish.configs =
                    rack.servers.get(0).holder == null || rack.servers.get(0).holder.equals("db")
                        ? wish.configs
                        : Map.of();
            default -> {}
          }
        }
      }
      throw new AssertionError(
          "it does not converge; holds "
              + rack.holds()
              + ", fitness "
              + rack.plan.fitness()
              + ", waiting "
              + rack.plan.waiting());
    }

    private boolean converged() {
      Goal goal = wish.goal();
      boolean steady =
          rack.plan.holds().isEmpty()
              && rack.plan.waiting().isEmpty()
              && rack.nodes.size() == wish.size
              && rack.roster.members().size() == wish.size
              && rack.roster.members().stream()
                  .allMatch(
                      member ->
                          rack.plan.fitness().get(member.name) == Fitness.AVAILABLE
                              && member.asked == Disruption.NONE)
              && rack.nodes.values().stream().allMatch(Node::works);
      if (steady && goal.proactive()) {
        List<Template> wanted =
            new ArrayList<>(Collections.nCopies(goal.quotas().get("default"), wish.template));
        wanted.addAll(Collections.nCopies(wish.size - wanted.size(), wish.other));
        Rack.require(
            wanted.stream()
                .allMatch(
                    template ->
                        Collections.frequency(wanted, template)
                            == Collections.frequency(rack.templates(), template)),
            "it rests on the wrong templates");
      }
      if (steady && goal.spec().redistributes() && !wish.zones.isEmpty()) {
        String zones = rack.zones();
        IntSummaryStatistics sizes =
            wish.zones.stream()
                .mapToInt(zone -> zones.length() - zones.replace(zone, "").length())
                .summaryStatistics();
        Rack.require(sizes.getMax() - sizes.getMin() <= 1, "it rests with uneven zones");
      }
      return steady;
    }

    private Template usable(Template template) {
      return template.bad() || (template.equals(Template.BIG) && wish.goal().spec().recreates())
          ? Template.TUNED
          : template;
    }

    private Template anyTemplate() {
      return Template.ALL.get(random.nextInt(Template.ALL.size()));
    }

    @SafeVarargs
    private <T> T any(T... choices) {
      return choices[random.nextInt(choices.length)];
    }
  }
}

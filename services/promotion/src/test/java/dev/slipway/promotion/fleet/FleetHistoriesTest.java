package dev.slipway.promotion.fleet;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.common.controller.ChildResource;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Action;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Random releases and faults. What is checked comes from the clusters' side, not from the Fleet's
 * state.
 */
class FleetHistoriesTest {
  static final String SOURCE =
      FleetSources.idOf(
          FleetSite.read(
              "{git: {url: 'https://git.example.com/shop.git'}}", ApplicationSpec.Source.class));

  /** Try -Dhistories=10000 after a change to the planner. */
  private static final int HISTORIES = Integer.getInteger("histories", 2_000);

  private static final List<String> RINGS = List.of("lab", "early", "rest");
  private static final List<String> CLUSTERS = List.of("a", "b", "c", "d", "e");
  private static final List<String> SPECS =
      List.of(
          FleetSite.SPEC,
          FleetSite.SPEC.replace("name: rest,", "name: rest, approval: true,")
              + "  onFailure: hold\n");

  @Test
  void noClusterGetsAReleaseThatAnEarlierStageHasNotRunAndNothingIsDeletedUnasked() {
    IntSummaryStatistics reachedTheLastStage =
        IntStream.range(0, HISTORIES)
            .parallel()
            .map(
                seed -> {
                  History history = new History(seed);
                  try {
                    return history.play();
                  } catch (RuntimeException | AssertionError e) {
                    throw new AssertionError("seed " + seed + ": " + history.log, e);
                  }
                })
            .summaryStatistics();

    assertThat(reachedTheLastStage.getSum())
        .as("writes to the last stage, before the clean ending")
        .isGreaterThan(HISTORIES);
  }

  private static final class History {
    final List<String> log = new ArrayList<>();
    private final Random random;
    private final FleetSite site;
    private final Map<String, String> rings = new HashMap<>();

    /** When a cluster of a ring was first seen healthy on a commit, by "RING COMMIT". */
    private final Map<String, Instant> healthySince = new HashMap<>();

    private final Set<String> mayBeDeleted = new HashSet<>();
    private int commits = 1;
    private int lastStageWrites;

    History(int seed) {
      random = new Random(seed);
      site = new FleetSite(SPECS.get(seed % 2));
    }

    int play() {
      IntStream.range(0, 4)
          .forEach(index -> place(CLUSTERS.get(index), RINGS.get(Math.min(index, 2))));
      for (int event = 0; event < 16; event++) {
        List<Action> actions = disturb();
        step(actions, random.nextInt(8) != 0);
        step(List.of(), true);
      }
      int reached = lastStageWrites;
      site.slow.clear();
      site.troubles.clear();
      IntStream.range(0, 5)
          .forEach(index -> place(CLUSTERS.get(index), RINGS.get(Math.min(index, 2))));
      site.head = "last";
      site.answer();
      for (int round = 0; round < 60 && (round == 0 || !site.reason().equals("Ready")); round++) {
        approve();
        site.now = site.now.plus(Duration.ofHours(1));
        step(List.of(), true);
      }
      assertThat(site.reason()).as(site.message()).isEqualTo("Ready");
      assertThat(site.commits())
          .hasSize(5)
          .allSatisfy((cluster, commit) -> assertThat(commit).isEqualTo("last"));
      return reached;
    }

    private List<Action> disturb() {
      String cluster = CLUSTERS.get(random.nextInt(CLUSTERS.size()));
      int event = random.nextInt(16);
      log.add(event + " " + cluster);
      switch (event) {
        case 0, 1, 2 -> {
          site.head = "c" + ++commits;
          if (random.nextInt(3) == 0) {
            site.troubles.put(
                cluster + " " + site.head,
                List.of("WaveTimedOut", "ApplyFailed", "RenderFailed").get(random.nextInt(3)));
          }
        }
        case 3 -> place(cluster, RINGS.get(random.nextInt(3)));
        case 4 -> {
          rings.remove(cluster);
          site.cluster(cluster, "role=other");
        }
        case 5 ->
            site.resources
                .find(Kinds.EXTERNAL_CLUSTER, "default", cluster)
                .ifPresent(found -> site.reach(cluster, !found.ready()));
        case 6 -> {
          if (!site.slow.remove(cluster)) {
            site.slow.add(cluster);
          }
        }
        case 7 -> site.restart();
        case 8, 9 -> approve();
        case 10 -> {
          Action.Verb verb =
              List.of(Action.Verb.ABORT, Action.Verb.RETRY, Action.Verb.ROLLBACK)
                  .get(random.nextInt(3));
          return List.of(new Action("id", verb, null, List.of(), null, site.now, null));
        }
        default -> site.now = site.now.plus(Duration.ofMinutes(random.nextInt(90)));
      }
      return List.of();
    }

    private void place(String cluster, String ring) {
      rings.put(cluster, ring);
      site.cluster(cluster, "role=store,ring=" + ring);
    }

    private void approve() {
      if (site.held != null) {
        site.run.approve(site.held);
        site.held.items().stream()
            .filter(item -> item.startsWith("Delete"))
            .forEach(item -> mayBeDeleted.add(item.split(" ", -1)[2]));
      }
    }

    private void step(List<Action> actions, boolean delivered) {
      site.applications().stream()
          .filter(Snapshot::ready)
          .forEach(
              child ->
                  healthySince.putIfAbsent(
                      rings.get(child.spec().clusterRef())
                          + " "
                          + child.spec().source().git().revision(),
                      site.now));
      Map<String, String> before = site.commits();
      FleetPlan plan = site.plan(actions, delivered);
      for (ChildResource write : plan.writes()) {
        ApplicationSpec spec = (ApplicationSpec) write.spec();
        check(spec.clusterRef(), spec.source().git().revision(), before);
      }
      for (String name : site.deleted) {
        assertThat(mayBeDeleted.remove(name)).as("the deletion of %s was approved", name).isTrue();
      }
      site.deleted.clear();
      site.answer();
    }

    private void check(String cluster, String commit, Map<String, String> before) {
      log.add(cluster + " gets " + commit);
      int stage = RINGS.indexOf(requireNonNull(rings.get(cluster)));
      lastStageWrites += stage == 2 ? 1 : 0;
      for (String ring : RINGS.subList(0, stage)) {
        Instant since = healthySince.get(ring + " " + commit);
        assertThat(since)
            .as("%s has run %s, which %s gets after %s", ring, commit, cluster, before.get(cluster))
            .isNotNull();
        assertThat(since.plus(Duration.ofMinutes(ring.equals("lab") ? 30 : 0)))
            .isBeforeOrEqualTo(site.now);
      }
    }
  }
}
